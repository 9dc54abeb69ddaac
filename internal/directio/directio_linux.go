package directio

import (
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"unsafe"
)

// maxBytes keeps each call short, since the garbage collector may have to wait for it.
const maxBytes = 64 << 10

// Wrap returns a connection that behaves as c does. It changes only plain TCP.
func Wrap(c net.Conn) net.Conn {
	tcp, ok := c.(*net.TCPConn)
	if !ok {
		return c
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return c
	}
	return &conn{c, newDirection("read", syscall.SYS_READ, raw.Read), newDirection("write", syscall.SYS_WRITE, raw.Write)}
}

type conn struct {
	net.Conn
	in, out *direction
}

func (c *conn) Read(p []byte) (int, error) {
	if len(p) > maxBytes {
		return c.Conn.Read(p)
	}
	c.in.Lock()
	defer c.in.Unlock()
	n, err := c.in.transfer(p)
	if n == 0 && err == nil && len(p) > 0 {
		return 0, io.EOF
	}
	return n, err
}

func (c *conn) Write(p []byte) (written int, err error) {
	c.out.Lock()
	defer c.out.Unlock()
	if len(p) > maxBytes {
		return c.Conn.Write(p)
	}
	for n := 0; written < len(p) && err == nil; written += n {
		n, err = c.out.transfer(p[written:])
	}
	return written, err
}

// A direction keeps its call's arguments and results, which would otherwise be allocated each time.
type direction struct {
	sync.Mutex
	name      string
	whenReady func(func(fd uintptr) bool) error
	attempt   func(fd uintptr) (done bool)

	buffer []byte
	moved  uintptr
	errno  syscall.Errno
}

func newDirection(name string, trap uintptr, whenReady func(func(fd uintptr) bool) error) *direction {
	d := &direction{name: name, whenReady: whenReady}
	d.attempt = func(fd uintptr) bool {
		for d.errno = syscall.EINTR; d.errno == syscall.EINTR; {
			d.moved, _, d.errno = syscall.RawSyscall(trap, fd, uintptr(unsafe.Pointer(unsafe.SliceData(d.buffer))), uintptr(len(d.buffer)))
		}
		return d.errno != syscall.EAGAIN
	}
	return d
}

func (d *direction) transfer(p []byte) (int, error) {
	d.buffer = p
	err := d.whenReady(d.attempt)
	d.buffer = nil
	switch {
	case err != nil:
		return 0, err
	case d.errno != 0:
		return 0, &net.OpError{Op: d.name, Net: "tcp", Err: os.NewSyscallError(d.name, d.errno)}
	}
	return int(d.moved), nil
}
