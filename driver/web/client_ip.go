package web

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// ClientIP returns the address that a request came from. It follows X-Forwarded-For from the right,
// and only through trustedProxies, since a client can write anything further left.
// The address is not valid if the connection has none, as on a Unix socket.
func ClientIP(r *http.Request, trustedProxies []netip.Prefix) netip.Addr {
	client := parseAddress(r.RemoteAddr)
	trusted := func(proxy netip.Prefix) bool { return proxy.Contains(client) }
	hops := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
	for hops != "" && slices.ContainsFunc(trustedProxies, trusted) {
		comma := strings.LastIndexByte(hops, ',')
		hop := parseAddress(hops[comma+1:])
		if !hop.IsValid() {
			break
		}
		client, hops = hop, hops[:max(comma, 0)]
	}
	return client
}

// parseAddress reads an address as proxies write it, with or without a port or brackets.
func parseAddress(text string) netip.Addr {
	text = strings.TrimSpace(text)
	withPort, err := netip.ParseAddrPort(text)
	address := withPort.Addr()
	if err != nil {
		address, _ = netip.ParseAddr(strings.TrimSuffix(strings.TrimPrefix(text, "["), "]")) // The zero value is the answer for bad text.
	}
	return address.Unmap().WithZone("")
}

// network names what one client controls: an IPv4 address, or a whole IPv6 /64.
func network(address netip.Addr) string {
	if address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().String()
	}
	return address.String()
}
