package courier

import (
	"context"
	"sync"
	"sync/atomic"
)

// Line keeps the messages for one agent in order.
type Line struct {
	waiting atomic.Int32
	front   chan struct{}
	begin   sync.Once
}

// Waiting counts the messages in the line.
func (l *Line) Waiting() int { return int(l.waiting.Load()) }

// Wait returns once a message is at the front. Without an error, the caller must then leave.
func (l *Line) Wait(ctx context.Context) (leave func(), err error) {
	l.begin.Do(func() { l.front = make(chan struct{}, 1) })
	l.waiting.Add(1)
	select {
	case l.front <- struct{}{}:
		return func() {
			l.waiting.Add(-1)
			<-l.front
		}, nil
	case <-ctx.Done():
		l.waiting.Add(-1)
		return nil, ctx.Err()
	}
}
