package driver

import (
	"context"
	"reflect"
	"time"
)

// callList runs an operation whose arguments are all slices, and which returns a row for each entry
// of the first. A call's entries stay together and in order. size is its share of a batch, in bytes.
func callList[Out any](ctx context.Context, s scope, op *operation[Out], size int, args ...any) (out Out, err error) {
	l := op.lane(s.core)
	if observer := s.core.observer; observer != nil {
		defer func(start time.Time) { observer.Call(l.name, time.Since(start), err) }(time.Now())
	}
	if s.tx == nil && s.core.batching {
		return l.call(ctx, args, size)
	}
	if op.returnsNothing() {
		return out, exec(ctx, s, op.one, args...)
	}
	return queryOne(ctx, s, op.columns, op.one, args...)
}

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
