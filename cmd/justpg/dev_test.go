package main

import (
	"bufio"
	"net"
	"os"
	"os/signal"
	"syscall"
	"testing"

	"github.com/justpg/justpg/internal/testdb"
)

func TestAPrivateServerLeavesNoFiles(t *testing.T) {
	t.Parallel()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP) // Under nohup, the command would inherit ignoring it.
	t.Cleanup(func() { signal.Reset(syscall.SIGHUP) })
	for name, args := range map[string][]string{"closed pipe": {"demo"}, "closed terminal": {"dev", "--http=off"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// Not t.TempDir, since the server may run as another user.
			dir := testdb.Must(os.MkdirTemp("", "justpg-test-"))(t)
			t.Cleanup(func() { testdb.Check(t, os.RemoveAll(dir)) })
			testdb.Check(t, os.Chmod(dir, 0o755))
			cmd := command(t, "", args...)
			cmd.Env = append(cmd.Env, "TMPDIR="+dir)
			out := testdb.Must(cmd.StdoutPipe())(t)
			testdb.Check(t, cmd.Start())
			testdb.Must(bufio.NewReader(out).ReadString('\n'))(t)
			if testdb.Check(t, out.Close()); args[0] == "dev" {
				testdb.Check(t, cmd.Process.Signal(syscall.SIGHUP))
			}
			testdb.Check(t, cmd.Wait())
			testdb.Equal(t, len(testdb.Must(os.ReadDir(dir))(t)), 0)
		})
	}
}

func TestASignalDuringTheStartIsNoFailure(t *testing.T) {
	t.Parallel()
	silent := testdb.Must(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer silent.Close()
	cmd := command(t, "postgres://"+silent.Addr().String(), "serve", "--http=off")
	testdb.Check(t, cmd.Start())
	defer testdb.Must(silent.Accept())(t).Close()
	testdb.Check(t, cmd.Process.Signal(syscall.SIGTERM))
	testdb.Check(t, cmd.Wait())
}
