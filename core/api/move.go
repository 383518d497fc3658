package api

import "waterbear/core"

// The steps of a move, in order. Each can be asked for again, with the same result.
var (
	// Survey and Offer change nothing: they ask the two machines what a person needs to know.
	Survey = Method[Route, core.Departure]{Name: "move_survey"}
	Offer  = Method[Offering, core.Landing]{Name: "move_offer"}
	// Leave ends the body once it is idle. Relocate then ends a move within one machine.
	Leave    = Method[Route, core.Cargo]{Name: "move_leave"}
	Relocate = Method[Step, Outcome]{Name: "move_relocate"}
	// Pack lists the files, Fetch reads one and Stage writes it. Verify lists those that are not yet whole.
	Pack   = Method[Step, []core.Luggage]{Name: "move_pack"}
	Fetch  = Method[Chunk, []byte]{Name: "move_fetch"}
	Stage  = Method[Chunk, None]{Name: "move_stage"}
	Verify = Method[Manifest, []core.Luggage]{Name: "move_verify"}
	// Hand is the one step at which the conversation changes its owner.
	Hand   = Method[Step, core.Cargo]{Name: "move_hand"}
	Arrive = Method[core.Installation, Outcome]{Name: "move_arrive"}
	Depart = Method[Step, None]{Name: "move_depart"}
	// Stay calls a move off, and Discard then drops what was staged.
	Discard = Method[Step, None]{Name: "move_discard"}
	Stay    = Method[Staying, Outcome]{Name: "move_stay"}
)

// Route says where an agent is to go. To is empty within its machine.
type Route struct{ Name, To, Dir string }

// Offering asks a machine whether it could take an agent. Within is set if it has it already.
type Offering struct {
	Cargo  core.Cargo
	Dir    string
	Within bool
}

// Step names an agent, and the move that it is in.
type Step struct{ Name, Move string }

// Staying calls a move off. Back takes the conversation back even after it has been handed over.
type Staying struct {
	Step
	Back bool
}

// Chunk is a part of a file.
type Chunk struct {
	Step
	File   string
	Offset int64
	Data   []byte `json:",omitempty"`
}

// ChunkSize keeps a request under MaxRequest.
const ChunkSize = 512 << 10

// Manifest is all the files of a move.
type Manifest struct {
	Move  string
	Files []core.Luggage
}
