package facts

// A Link is what one statement takes from another module.
type Link struct {
	Module string
	At     int
	Names  []string
	// Alias is the name by which the file reaches the whole module's members, if there is one.
	Alias string
	// Lazy says that it loads nothing when the file does: it is for types alone, or inside a function.
	Lazy bool
	// PassesOn says that the file offers all that the module does.
	PassesOn bool
	// Optional says that the module need not exist. With MayBeName, it may only be a name in another.
	Optional, MayBeName bool
}

// An Offer says how far a file's Exports can be trusted to be all that it offers.
type Offer uint8

// With NamedOffer an export may also come about in a way that is not seen, and with OpenOffer it is likely to.
const (
	NamedOffer Offer = iota
	ClosedOffer
	OpenOffer
)
