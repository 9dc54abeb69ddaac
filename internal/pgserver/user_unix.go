//go:build unix

package pgserver

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

const (
	immediateShutdown = syscall.SIGQUIT
	// PostgreSQL refuses to run as root, so root runs it as nobody.
	nobody = 65534
)

// Unprivileged makes cmd run as nobody if this process is root. It also keeps a terminal's Ctrl-C
// from reaching cmd, so that its clients can stop first.
func Unprivileged(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stopWithParent(cmd.SysProcAttr)
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
}

// Own gives path to the user that Unprivileged runs commands as.
func Own(path string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	if err := os.Chown(path, nobody, nobody); err != nil {
		return fmt.Errorf("giving the server its files: %w", err)
	}
	return nil
}
