package api

import (
	"io"
	"net"
	"reflect"

	"waterbear/core"
	"waterbear/core/codec"
	"waterbear/core/kind/screen"
)

// Foreign marks a connection to another machine. What comes from it is data: no text keeps a control sequence.
type Foreign struct{ net.Conn }

// scrub cleans every string in a value.
func scrub(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		if v.CanSet() {
			v.SetString(core.Clean(v.String()))
		}
	case reflect.Pointer:
		if !v.IsNil() {
			scrub(v.Elem())
		}
	case reflect.Slice:
		for i := 0; i < v.Len() && v.Type().Elem().Kind() != reflect.Uint8; i++ {
			scrub(v.Index(i))
		}
	case reflect.Struct:
		scrubStruct(v)
	default:
	}
}

func scrubStruct(v reflect.Value) {
	if v.Type() == reflect.TypeFor[core.Frame]() {
		text := v.FieldByName("Text")
		text.SetString(screen.Parse(text.String()).Styled()) // a screen keeps its colours
		return
	}
	if v.Type() == reflect.TypeFor[core.FileChange]() {
		patch := v.FieldByName("Patch")
		patch.SetString(core.Spelled(patch.String()))
	}
	for i := range v.NumField() {
		if v.Type().Field(i).IsExported() {
			scrub(v.Field(i))
		}
	}
}

// Refuse answers a connection with an error, in place of whatever could not be reached.
func Refuse(conn io.Writer, err error) error {
	return codec.WriteLine(conn, response[None]{Version: Version, Error: classify(err)})
}
