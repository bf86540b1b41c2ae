package auth

// The path is fixed because %ProgramData% is the user's to change.
func platformManagedDir() string { return `C:\ProgramData\Iris` }
