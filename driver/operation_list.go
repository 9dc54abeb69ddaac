package driver

import "reflect"

func appendRow(rows *[][]byte) []any {
	*rows = append(*rows, nil)
	return []any{&(*rows)[len(*rows)-1]}
}

// merge returns the arguments of the statement for several calls.
func (op *operation[Out]) merge(calls []*call[Out]) []any {
	if !op.lists {
		return transpose(calls)
	}
	arrays := make([]any, len(calls[0].args), len(calls[0].args)+1)
	for i, first := range calls[0].args {
		length := 0
		for _, c := range calls {
			length += reflect.ValueOf(c.args[i]).Len()
		}
		array := reflect.MakeSlice(reflect.TypeOf(first), length, length)
		at := 0
		for _, c := range calls {
			at += reflect.Copy(array.Slice(at, length), reflect.ValueOf(c.args[i]))
		}
		arrays[i] = array.Interface()
	}
	return arrays
}

// owners returns, for each row that the statement for calls returns, the call that it belongs to.
func (op *operation[Out]) owners(calls []*call[Out]) []*call[Out] {
	if !op.lists {
		return calls
	}
	owners := make([]*call[Out], 0, len(calls))
	for _, c := range calls {
		c.out = *new(Out)
		for range reflect.ValueOf(c.args[0]).Len() {
			owners = append(owners, c)
		}
	}
	return owners
}
