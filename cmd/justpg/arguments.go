package main

import (
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"
)

// decimal reads whole numbers in base 10. kong's own reading takes the job id 010 for 8.
var decimal = kong.MapperFunc(func(ctx *kong.DecodeContext, target reflect.Value) error {
	token, err := ctx.Scan.PopValue("number")
	if err != nil {
		return err
	}
	n, err := strconv.ParseInt(strings.TrimSpace(token.String()), 10, target.Type().Bits())
	if err != nil {
		return fmt.Errorf("expected a whole number but got %q", token)
	}
	target.SetInt(n)
	return nil
})

var credentials = regexp.MustCompile(`(?is)(://).*(@)|(password\s*=).*`)

// withoutCredentials is for usage errors, which quote a database URL that was given without its flag.
func withoutCredentials(message string) string {
	return credentials.ReplaceAllString(message, "$1$3…$2")
}
