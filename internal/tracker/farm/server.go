package farm

import (
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// agentRights are all that an agent needs. It cannot read another's findings, or change a stream.
var agentRights = server.Permissions{
	Publish: &server.SubjectPermission{Allow: []string{
		findingsSubject,
		"$JS.API.STREAM.INFO.*",
		"$JS.API.DIRECT.GET.*", "$JS.API.DIRECT.GET.*.>",
		"$JS.API.CONSUMER.INFO." + rangesStream + "." + rangesConsumer,
		"$JS.API.CONSUMER.MSG.NEXT." + rangesStream + "." + rangesConsumer,
		"$JS.ACK.>",
		"$KV." + claimsBucket + ".*",
	}},
	Subscribe: &server.SubjectPermission{Allow: []string{"_INBOX.>"}},
}

// hubInbox keeps the replies to the hub out of the agents' sight.
const hubInbox = "_HUB"

// A doorkeeper admits the hub itself with all rights, and agents with agentRights.
type doorkeeper struct{ hubToken, agentToken string }

func (d doorkeeper) Check(c server.ClientAuthentication) bool {
	holds := func(token string) bool {
		return subtle.ConstantTimeCompare([]byte(c.GetOpts().Token), []byte(token)) == 1
	}
	if holds(d.hubToken) {
		return true
	}
	if d.agentToken != "" && !holds(d.agentToken) {
		return false
	}
	rights := agentRights
	c.RegisterUser(&server.User{Username: "agent", Permissions: &rights})
	return true
}

// An embedded is the hub's own NATS server.
type embedded struct {
	*server.Server
	token string
}

func startServer(o HubOptions) (*embedded, error) {
	options, err := serverOptions(o)
	if err != nil {
		return nil, err
	}
	if options.TLSConfig == nil && !isLoopback(options.Host) {
		o.Log.Warn("without --cert and --key, the token and the findings cross the network in the clear")
	}
	e := &embedded{token: rand.Text()}
	options.CustomClientAuthentication = doorkeeper{e.token, o.Token}
	if e.Server, err = server.NewServer(options); err != nil {
		return nil, fmt.Errorf("starting NATS: %w", err)
	}
	log := &serverLog{o.Log, make(chan error, 1)}
	e.SetLogger(log, false, false)
	e.Start()
	for !e.ReadyForConnections(50 * time.Millisecond) {
		select {
		case err := <-log.fatal:
			e.stop()
			return nil, fmt.Errorf("starting NATS: %w", err)
		default:
		}
	}
	return e, nil
}

func serverOptions(o HubOptions) (*server.Options, error) {
	host, portText, err := net.SplitHostPort(o.Listen)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if err != nil || portErr != nil {
		return nil, fmt.Errorf("cannot listen on %q: write HOST:PORT", o.Listen)
	}
	if o.Token == "" && !isLoopback(host) {
		return nil, fmt.Errorf("%s is not loopback, so the hub needs a token; give it with --token-file or CLFUZZ_TOKEN", o.Listen)
	}
	options := &server.Options{
		Host: host, Port: int(port), NoSigs: true, MaxPayload: maxMessage, AuthTimeout: patience.Seconds(), TLSTimeout: patience.Seconds(),
		// Left to itself, the server would keep for good to the space that was free when it started.
		JetStream: true, StoreDir: o.Dir, JetStreamMaxStore: 1 << 50,
	}
	if port == 0 {
		options.Port = server.RANDOM_PORT
	}
	options.TLSConfig, err = o.ServerTLS()
	return options, err
}

// ServerTLS is the configuration of a server that shows Cert, or nil if there is none.
func (s Settings) ServerTLS() (*tls.Config, error) {
	if s.Cert == "" && s.Key == "" {
		return nil, nil
	}
	pair, err := tls.LoadX509KeyPair(s.Cert, s.Key)
	if err != nil {
		return nil, fmt.Errorf("reading --cert and --key: %w", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}, nil
}

// serverHealth returns an error if the hub's own server has given up a stream. It does
// so at the first write that fails, and does not try again until it is restarted.
func (h *Hub) serverHealth() error {
	if h.server == nil {
		return nil
	}
	if status := h.server.Healthz(nil); status.Error != "" {
		return errors.New(status.Error)
	}
	return nil
}

func (e *embedded) stop() {
	e.Shutdown()
	e.WaitForShutdown()
}

// serverLog passes on the server's errors.
type serverLog struct {
	log   *slog.Logger
	fatal chan error
}

func (l *serverLog) Fatalf(format string, v ...any) {
	select {
	case l.fatal <- fmt.Errorf(format, v...):
	default:
	}
}

func (l *serverLog) Errorf(format string, v ...any) {
	l.log.Warn("NATS", "error", fmt.Sprintf(format, v...))
}

func (*serverLog) Warnf(string, ...any)   {}
func (*serverLog) Noticef(string, ...any) {}
func (*serverLog) Debugf(string, ...any)  {}
func (*serverLog) Tracef(string, ...any)  {}
