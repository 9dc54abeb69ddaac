//go:build unix && !linux

package pgserver

import "syscall"

// Only Linux can tie a process to its parent.
func stopWithParent(*syscall.SysProcAttr) {}
