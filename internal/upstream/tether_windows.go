package upstream

import (
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// startTethered puts a command in a job, which Windows ends when its last handle closes, as ours does with Iris.
func startTethered(command *exec.Cmd) (endAll func(exited <-chan struct{}), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err == nil {
		err = command.Start()
	}
	if err == nil {
		if err = assign(job, command.Process.Pid); err != nil {
			_, _ = command.Process.Kill(), command.Wait()
		}
	}
	if err != nil {
		_ = windows.CloseHandle(job)
		return nil, err
	}
	return func(<-chan struct{}) { _ = windows.CloseHandle(job) }, nil
}

func assign(job windows.Handle, pid int) error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(pid))
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	return windows.AssignProcessToJobObject(job, process)
}
