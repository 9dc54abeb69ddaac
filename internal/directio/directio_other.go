//go:build !linux

package directio

import "net"

// Wrap returns c: only Linux lets a program make system calls itself.
func Wrap(c net.Conn) net.Conn { return c }
