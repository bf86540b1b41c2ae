package facts

// Cyclomatic counts the paths through the function's own body: one, and one more for each branch.
func (f *Function) Cyclomatic() int { return 1 + branches(f.Body) }

func branches(block []*Statement) int {
	count := 0
	for _, s := range block {
		if s.Kind != Else && s.Kind != Switch && s.Kind != Try {
			count++
		}
		count += branches(s.Inside)
	}
	return count
}

// Nesting returns how deep the function's blocks go, and where they first go that deep.
func (f *Function) Nesting() (depth, at int) { return nesting(f.Body) }

func nesting(block []*Statement) (depth, at int) {
	for _, s := range block {
		inner, innerAt := nesting(s.Inside)
		if s.Kind.nests() {
			if inner++; inner == 1 {
				innerAt = s.At
			}
		}
		if inner > depth {
			depth, at = inner, innerAt
		}
	}
	return depth, at
}

func (k StatementKind) nests() bool {
	return k == If || k == ElseIf || k == Else || k == Loop || k == Switch || k == Try
}
