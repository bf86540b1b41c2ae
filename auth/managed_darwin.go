package auth

func platformManagedDir() string { return "/Library/Application Support/Iris" }
