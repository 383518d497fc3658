package api

import (
	"errors"

	"waterbear/core"
)

// Code classifies an error.
type Code string

// The error codes. The last four are selfcmd's.
const (
	BadRequest      Code = "bad_request"
	NotFound        Code = "not_found"
	Refused         Code = "refused"
	TimedOut        Code = "timeout"
	Lagged          Code = "lagged"
	NeedsPassphrase Code = "needs_passphrase"
	NotABody        Code = "not_a_body"
	Occupied        Code = "composer_occupied"
	Modal           Code = "dialog_open"
	Interrupt       Code = "interrupting_key"
)

// Error is a failed request.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Fail returns an Error.
func Fail(code Code, message string) error { return &Error{code, message} }

func classify(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if errors.Is(err, core.ErrNoAgent) {
		return &Error{NotFound, err.Error()}
	}
	if errors.Is(err, core.ErrOwnAgent) {
		return &Error{BadRequest, err.Error()}
	}
	return &Error{Refused, err.Error()}
}
