// Package standin answers a server's HTTP requests with made-up bodies. It listens only where it
// is told to, which is in a sandbox's own network, and it makes no connection.
package standin

import (
	"bufio"
	"cmp"
	"crypto/tls"
	"io"
	"log"
	"mime"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/netutil"

	"github.com/rootaudit/rootaudit/corpus/sequence"
)

// Address is what every name resolves to. It is on the loopback, and tells a connection to the
// stand-in from one to a local service.
var Address = netip.MustParseAddr("127.77.0.1")

var usualPorts = []int{80, 443}

// IsUsual reports whether an address is one at which the stand-in listens unasked.
func IsUsual(address netip.AddrPort) bool {
	return address.Addr() == Address && slices.Contains(usualPorts, int(address.Port()))
}

const (
	// maxRequests is for one step. Later ones are not found, which ends a loop over pages.
	maxRequests    = 24
	maxConnections = 64
	maxBody        = 1 << 20
	// firstByteWait ends a connection whose client waits for a greeting, as one for a database does.
	firstByteWait = 500 * time.Millisecond
	readLimit     = 5 * time.Second
	// signature follows the first bracket of a body that a preload is to watch. Then comes a
	// space for each earlier request.
	signature = "\t\r\t\r"
)

// Request is one that the stand-in has heard.
type Request struct {
	sequence.Request
	Host       string
	IsAnswered bool
}

// StandIn serves one sandbox.
type StandIn struct {
	// Listen opens a port in the sandbox's network.
	Listen func(port int) (net.Listener, error)
	// Sample returns a file of the type that an ending names, or nil.
	Sample func(ending string) []byte
	// Heard is told of the host of each request, since a connection may outlast its lookup.
	Heard func(host string)

	// servers is keyed by the port. Only the goroutine that calls Serve uses it.
	servers map[int]*http.Server

	mu        sync.Mutex
	service   *sequence.Service
	isWatched bool
	requests  []Request
}

// Serve sets the answers from now on. With nil, each request fails.
func (s *StandIn) Serve(service *sequence.Service, isWatched bool) {
	s.mu.Lock()
	s.service, s.isWatched = service, isWatched
	s.mu.Unlock()
	var ports []int
	if service != nil {
		ports = slices.Concat(usualPorts, service.Ports)
	}
	for port, server := range s.servers {
		// The server may want any other port for itself.
		if !slices.Contains(ports, port) && !slices.Contains(usualPorts, port) {
			server.Close()
			delete(s.servers, port)
		}
	}
	for _, port := range ports {
		s.open(port)
	}
}

func (s *StandIn) open(port int) {
	if s.servers[port] != nil {
		return
	}
	listener, err := s.Listen(port)
	if err != nil {
		// The server has a listener of its own there.
		return
	}
	server := &http.Server{Handler: s, ReadTimeout: readLimit, WriteTimeout: readLimit, IdleTimeout: -1, ErrorLog: log.New(io.Discard, "", 0)}
	if s.servers == nil {
		s.servers = map[int]*http.Server{}
	}
	s.servers[port] = server
	go server.Serve(eitherScheme{netutil.LimitListener(listener, maxConnections)}) //nolint:errcheck // It ends with Close.
}

// IsOn reports whether requests are answered.
func (s *StandIn) IsOn() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.service != nil
}

// Take returns the requests since it was last called.
func (s *StandIn) Take() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

// Close ends every listener and connection.
func (s *StandIn) Close() {
	for _, server := range s.servers {
		server.Close()
	}
}

func (s *StandIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	host := strings.ToValidUTF8((&url.URL{Host: r.Host}).Hostname(), "?")
	if _, err := netip.ParseAddr(host); err == nil || host == "localhost" {
		host = r.Host
	} else {
		s.Heard(host)
	}
	request := Request{Request: sequence.Request{Route: sequence.RouteOf(r.Method, r.URL.Path), Text: textOf(r)}, Host: host}
	s.mu.Lock()
	service, isWatched, earlier := s.service, s.isWatched, len(s.requests)
	request.IsAnswered = service != nil
	if earlier < maxRequests {
		s.requests = append(s.requests, request)
	}
	s.mu.Unlock()
	switch {
	case service == nil:
		panic(http.ErrAbortHandler)
	case earlier >= maxRequests:
		http.NotFound(w, r)
		return
	}
	body, ending := []byte(service.Body), ".json"
	if slices.Contains(service.Lists, request.Route) {
		body = slices.Concat([]byte("["), body, []byte("]"))
	}
	if isWatched && len(body) > 0 {
		body = slices.Insert(body, 1, []byte(signature+strings.Repeat(" ", earlier))...)
	}
	// An upload names its file too, and wants no file back.
	if asked := cmp.Or(service.Ending, path.Ext(r.URL.Path)); asked != ending && (r.Method == http.MethodGet || service.Ending != "") {
		if file := s.Sample(asked); file != nil {
			body, ending = file, asked
		}
	}
	w.Header().Set("Content-Type", cmp.Or(mime.TypeByExtension(ending), http.DetectContentType(body)))
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body) // The client may have gone.
}

// eitherScheme speaks TLS to the clients that begin with it, on any port.
type eitherScheme struct{ net.Listener }

func (l eitherScheme) Accept() (net.Conn, error) {
	const tlsHandshake = 0x16
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		peeked := peekedConn{conn, bufio.NewReader(conn)}
		_ = conn.SetReadDeadline(time.Now().Add(firstByteWait)) // If it is closed, Peek says so.
		switch first, err := peeked.reader.Peek(1); {
		case err == nil && first[0] == tlsHandshake:
			return tls.Server(peeked, &tls.Config{GetCertificate: certificateFor}), nil
		case err == nil && first[0] >= 'A' && first[0] <= 'Z':
			return peeked, nil
		}
		conn.Close()
	}
}

type peekedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c peekedConn) Read(into []byte) (int, error) { return c.reader.Read(into) }
