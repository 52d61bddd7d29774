package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rootaudit/rootaudit/driver"
	"github.com/rootaudit/rootaudit/internal/localhttp"
)

const (
	portPause = 20 * time.Millisecond
	// stdioPatience is how long a server that listens may still answer on stdio before
	// its port is tried. The port may be no more than a dashboard.
	stdioPatience = 2 * time.Second
	// retryPause is the time between two rounds over the ports and paths.
	retryPause = 500 * time.Millisecond
)

// ErrListening ends a start that only fills a launcher's cache. The server runs, so it
// has been fetched, and it must not stay open on the host's network.
var ErrListening = errors.New("the server listens on the host's network")

// Transport says how a server is reached. All its sessions share one, so that only the
// first has to find out.
type Transport struct {
	// Address is where the user says that it listens, or nil.
	Address *localhttp.Address
	// Token is the bearer token, if there is one.
	Token string
	// Found is called when the server is first found on a port.
	Found func(localhttp.Address)

	onStdio atomic.Bool
	// path is where it was found. Its port may differ from one start to the next.
	path atomic.Pointer[string]
}

// shakeHands connects over whichever transport the server speaks.
func (s *session) shakeHands(setup *Setup, options driver.Options) (*driver.Client, error) {
	t := setup.Transport
	switch {
	case setup.Sandbox.Network:
		return s.connectOnHostNetwork(setup.Sandbox.FillCache, options)
	case t == nil || t.onStdio.Load():
		return driver.Connect(s.life, s.sandbox.Stdin, s.sandbox.Stdout, options)
	case t.Address == nil && t.path.Load() == nil:
		return s.connectEitherWay(t, options)
	}
	go s.discardOutput()
	search, stop := context.WithTimeoutCause(s.life, options.StartTimeout, fmt.Errorf("%w within %s", driver.ErrSilent, options.StartTimeout))
	defer stop()
	bridge, err := s.find(search, t, 0)
	if bridge == nil {
		return nil, withFindings(context.Cause(search), err)
	}
	return driver.Connect(bridge.Life(), bridge, bridge, options)
}

// discardOutput keeps a server that logs to its output from blocking there.
func (s *session) discardOutput() {
	_, _ = io.Copy(io.Discard, s.sandbox.Stdout) // It ends when the sandbox closes the pipe.
}

// connectOnHostNetwork speaks only stdio, since a port there could be anybody's.
func (s *session) connectOnHostNetwork(onlyFetch bool, options driver.Options) (*driver.Client, error) {
	life, end := context.WithCancelCause(s.life)
	watching, stop := context.WithCancel(life)
	defer stop()
	go func() {
		const pause = 100 * time.Millisecond
		for onlyFetch && watching.Err() == nil {
			if len(s.sandbox.Ports()) > 0 {
				end(ErrListening)
			}
			sleep(watching, pause)
		}
	}()
	client, err := driver.Connect(life, s.sandbox.Stdin, s.sandbox.Stdout, options)
	if err != nil && !onlyFetch && len(s.sandbox.Ports()) > 0 {
		err = fmt.Errorf("%w; it listens on a port, and HTTP is not audited with --network host", err)
	}
	return client, err
}

// heldInput is a server's input that stays open until the server is known to read it.
// Some servers on HTTP exit when it closes.
type heldInput struct {
	io.WriteCloser
	inUse *atomic.Bool
}

func (h heldInput) Close() error {
	if !h.inUse.Load() {
		return nil
	}
	return h.WriteCloser.Close()
}

// connectEitherWay greets the server on stdio, and meanwhile watches for a port.
func (s *session) connectEitherWay(t *Transport, options driver.Options) (*driver.Client, error) {
	search, stopSearch := context.WithCancel(s.life)
	defer stopSearch()
	stdio, stopStdio := context.WithCancelCause(s.life)
	context.AfterFunc(s.life, func() { stopStdio(nil) })
	var bridge *localhttp.Bridge
	var findings error
	searched := make(chan struct{})
	go func() {
		defer close(searched)
		bridge, findings = s.find(search, t, stdioPatience)
	}()
	var client *driver.Client
	var err error
	greeted := make(chan struct{})
	go func() {
		defer close(greeted)
		client, err = driver.Connect(stdio, heldInput{s.sandbox.Stdin, &t.onStdio}, s.sandbox.Stdout, options)
	}()
	select {
	case <-greeted:
		stopSearch()
		<-searched
	case <-searched:
		if bridge != nil {
			stopStdio(nil)
		}
		<-greeted
	}
	if bridge != nil && (err != nil || stdio.Err() != nil) {
		go s.discardOutput()
		t.remember(bridge.Address())
		return driver.Connect(bridge.Life(), bridge, bridge, options)
	}
	if bridge != nil {
		bridge.Close()
	}
	if err != nil {
		return nil, withFindings(err, findings)
	}
	t.onStdio.Store(true)
	return client, nil
}

func (t *Transport) remember(address localhttp.Address) {
	if t.path.CompareAndSwap(nil, &address.Path) {
		t.Found(address)
	}
}

func withFindings(cause, findings error) error {
	switch {
	case cause == nil:
		return findings
	case findings == nil:
		return cause
	}
	return fmt.Errorf("%w; %w", cause, findings)
}

// find waits for a port, then for patience, and tries the ports until search ends.
// Without a Bridge, it returns what it saw of them, if anything.
func (s *session) find(search context.Context, t *Transport, patience time.Duration) (*localhttp.Bridge, error) {
	var findings error
	for search.Err() == nil {
		ports := s.sandbox.Ports()
		if len(ports) == 0 {
			sleep(search, portPause)
			continue
		}
		sleep(search, patience)
		patience = 0
		if t.Address != nil && !slices.Contains(ports, t.Address.Port) {
			findings = fmt.Errorf("it listens on port %v, and not on %d as --url says", ports, t.Address.Port)
			sleep(search, portPause)
			continue
		}
		var first error
		for _, address := range t.candidates(ports) {
			if search.Err() != nil {
				return nil, findings
			}
			bridge, err := s.try(search, address, t.Token)
			if err == nil {
				return bridge, nil
			}
			if t.Address != nil {
				return nil, fmt.Errorf("%w (see --url)", err)
			}
			if first == nil {
				first = err
			}
		}
		findings = fmt.Errorf("it listens on port %v, but no usual path leads to MCP, so name one with --url; %w", ports, first)
		sleep(search, retryPause)
	}
	return nil, findings
}

// try gives up when search ends, though the Bridge that it returns outlasts search.
func (s *session) try(search context.Context, address localhttp.Address, token string) (*localhttp.Bridge, error) {
	life, end := context.WithCancelCause(s.life)
	detach := context.AfterFunc(search, func() { end(context.Cause(search)) })
	defer detach()
	return localhttp.Open(life, s.sandbox.Dial, address, token)
}

func (t *Transport) candidates(ports []int) (addresses []localhttp.Address) {
	if t.Address != nil {
		return []localhttp.Address{*t.Address}
	}
	paths := localhttp.UsualPaths
	if known := t.path.Load(); known != nil {
		paths = []string{*known}
	}
	for _, path := range paths {
		for _, port := range ports {
			addresses = append(addresses, localhttp.Address{Port: port, Path: path})
		}
	}
	return addresses
}
