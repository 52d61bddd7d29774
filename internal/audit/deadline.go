package audit

import (
	"context"
	"errors"
	"fmt"
	"time"
)

var errOutOfTime = errors.New("the audit was stopped")

// limitTime returns a context that ends after limit, unless that is 0.
func limitTime(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("%w at its limit, --max-time %s", errOutOfTime, limit))
}

// whyStopped returns the gap of an audit whose context has ended, or else "".
func whyStopped(ctx context.Context) string {
	switch cause := context.Cause(ctx); {
	case cause == nil:
		return ""
	case errors.Is(cause, errOutOfTime):
		return cause.Error()
	default:
		return "it was interrupted"
	}
}
