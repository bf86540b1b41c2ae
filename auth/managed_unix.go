//go:build !windows && !darwin

package auth

func platformManagedDir() string { return "/etc/iris" }
