package pgserver

import "syscall"

// stopWithParent keeps a killed test or demo from leaving its server running.
func stopWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = immediateShutdown }
