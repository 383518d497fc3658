// Package move takes an agent to another folder or machine, by asking the guards that own each step.
package move

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"waterbear/core"
	"waterbear/core/api"
)

// Move is one person's request.
type Move struct {
	Client api.Client
	// Agent may have a host in front. To is a host or core.Here, and is empty for the agent's own machine.
	Agent, To string
	// Dir is the folder there. By default it is the same, counted from the home folder.
	Dir string
	// Self is what other machines call this one.
	Self string

	from, name string
	departure  core.Departure
	landing    core.Landing
}

func (m *Move) destination() string {
	switch m.To {
	case "":
		return m.from
	case core.Here:
		return ""
	}
	return m.To
}

func (m *Move) within() bool { return m.destination() == m.from }

func (m *Move) route() api.Route {
	r := api.Route{Name: m.name, Dir: m.landing.Dir}
	if !m.within() {
		r.To = cmp.Or(m.destination(), m.Self)
	}
	return r
}

// Plan checks both ends, and says what the move would do. done means that there is nothing left to.
func (m *Move) Plan(ctx context.Context) (lines []string, done bool, err error) {
	m.from, m.name = core.SplitHost(m.Agent)
	if err := m.checkMachines(ctx); err != nil {
		return nil, false, err
	}
	m.departure, err = api.AskAt(ctx, m.Client, m.from, api.Survey, m.route())
	if err != nil {
		return nil, false, err
	}
	c := m.departure.Cargo
	if c.Move.Phase == core.MoveDone {
		return []string{fmt.Sprintf("%s has moved already, and is %s.", m.Agent, core.OnHost(m.destination(), m.name))}, true, nil
	}
	if c.Move.Phase == core.MoveHanded {
		m.landing.Dir = c.Move.Dir
		return core.MovePlan(m.Agent, m.route().To, m.departure, core.Landing{Dir: c.Move.Dir, Checkout: m.departure.Checkout}), false, nil
	}
	offering := api.Offering{Cargo: c, Dir: cmp.Or(m.Dir, c.Move.Dir, c.Spec.Dir), Within: m.within()}
	m.landing, err = api.AskAt(ctx, m.Client, m.destination(), api.Offer, offering)
	if err != nil {
		return nil, false, err
	}
	if m.within() && m.landing.Same && c.Move.Phase == core.NoMove {
		return []string{m.Agent + " is in " + m.landing.Dir + " already."}, true, nil
	}
	return core.MovePlan(m.Agent, m.route().To, m.departure, m.landing), false, nil
}

// checkMachines refuses two names of one machine.
func (m *Move) checkMachines(ctx context.Context) error {
	if m.within() {
		return nil
	}
	var machines []string
	for _, host := range []string{m.from, m.destination()} {
		to, err := m.Client.At(ctx, host)
		if err != nil {
			return err
		}
		hello := api.Hello{Machine: m.Client.Hosts.Self()}
		if link, far := to.(api.Link); far {
			hello, _ = link.Connect(ctx) // it is up, or the next request says why not
		}
		machines = append(machines, hello.Machine)
	}
	if machines[0] == machines[1] {
		return fmt.Errorf("%s is on that machine already", m.Agent)
	}
	return nil
}

// Run carries out the plan, from wherever an earlier try got to.
func (m *Move) Run(ctx context.Context) (api.Outcome, error) {
	step := api.Step{Name: m.name, Move: m.departure.Move.ID}
	if !m.departure.Move.Gone() {
		c, err := api.AskAt(ctx, m.Client, m.from, api.Leave, m.route())
		if err != nil {
			return api.Outcome{}, m.callOff(ctx, step, err)
		}
		step.Move = c.Move.ID
		if m.within() {
			return api.AskAt(ctx, m.Client, m.from, api.Relocate, step)
		}
		if err := m.carry(ctx, step, c); err != nil {
			return api.Outcome{}, m.callOff(ctx, step, err)
		}
	}
	out, err := m.handOver(ctx, step)
	if err != nil {
		return out, fmt.Errorf("%w\nThe move is not finished, and the agent may not be running. Run the same command again", err)
	}
	return out, nil
}

// callOff has the agent carry on where it was, if its machine can still be told.
func (m *Move) callOff(ctx context.Context, step api.Step, cause error) error {
	ctx = context.WithoutCancel(ctx)
	if d, err := api.AskAt(ctx, m.Client, m.from, api.Survey, m.route()); err == nil && step.Move == "" {
		step.Move = d.Move.ID
	}
	if _, err := api.AskAt(ctx, m.Client, m.from, api.Stay, api.Staying{Step: step}); err != nil {
		return fmt.Errorf("%w\n%s has not moved. Run the same command again, or start it", cause, m.Agent)
	}
	if step.Move != "" && !m.within() {
		_, _ = api.AskAt(ctx, m.Client, m.destination(), api.Discard, step) // at worst, its files take up room
	}
	return fmt.Errorf("%w\n%s stays where it was", cause, m.Agent)
}

var errChanged = errors.New("its settings or its permission mode have changed since the plan was shown")

// carry copies the files, until the other machine has all of them whole.
func (m *Move) carry(ctx context.Context, step api.Step, c core.Cargo) error {
	const rounds = 3
	if !m.departure.SameSettings(c) {
		return errChanged
	}
	for range rounds {
		files, err := api.AskAt(ctx, m.Client, m.from, api.Pack, step)
		if err != nil {
			return err
		}
		lacking, err := m.verify(ctx, step, files)
		if err != nil || len(lacking) == 0 {
			return err
		}
		for _, f := range lacking {
			if err := m.copy(ctx, step, f); err != nil {
				return err
			}
		}
	}
	return errors.New("its files keep changing, or do not arrive whole")
}

// verify asks in batches, which keep a request small.
func (m *Move) verify(ctx context.Context, step api.Step, files []core.Luggage) (lacking []core.Luggage, err error) {
	const batch = 2000
	for first := 0; first == 0 || first < len(files); first += batch {
		some, err := api.AskAt(ctx, m.Client, m.destination(), api.Verify, api.Manifest{Move: step.Move, Files: files[first:min(first+batch, len(files))]})
		if err != nil {
			return nil, err
		}
		lacking = append(lacking, some...)
	}
	return lacking, nil
}

func (m *Move) copy(ctx context.Context, step api.Step, f core.Luggage) error {
	for offset := int64(0); offset == 0 || offset < f.Size; offset += api.ChunkSize {
		chunk := api.Chunk{Step: step, File: f.Name, Offset: offset}
		var err error
		chunk.Data, err = api.AskAt(ctx, m.Client, m.from, api.Fetch, chunk)
		if err != nil {
			return err
		}
		if _, err := api.AskAt(ctx, m.Client, m.destination(), api.Stage, chunk); err != nil {
			return err
		}
	}
	return nil
}

func (m *Move) handOver(ctx context.Context, step api.Step) (api.Outcome, error) {
	c, err := api.AskAt(ctx, m.Client, m.from, api.Hand, step)
	if err != nil {
		return api.Outcome{}, err
	}
	if !m.departure.SameSettings(c) {
		return api.Outcome{}, errChanged
	}
	out, err := api.AskAt(ctx, m.Client, m.destination(), api.Arrive, c.Installation(m.landing.Dir))
	if err != nil {
		return out, err
	}
	_, err = api.AskAt(ctx, m.Client, m.from, api.Depart, step)
	return out, err
}
