package backup

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"filippo.io/age"
)

// source is a snapshot to restore from, local or in the mirror.
type source struct {
	files []File
	// opened has the content of an encrypted one's files, by blob id, and key how to go on writing that mirror.
	opened map[string][]byte
	key    mirrorKey
}

// opener reads snapshots, and asks for each secret once.
type opener struct {
	Repo
	secret     Secret
	identities map[string]*age.X25519Identity
}

func (o *opener) open(ctx context.Context, commit string, remote bool) (s source, err error) {
	listed, err := o.listing(ctx, commit)
	if _, encrypted := listed[guideFile]; err != nil || !remote || !encrypted {
		return source{files: slices.Collect(maps.Values(listed))}, err
	}
	if f, ok := listed[lockedKey]; ok {
		if s.key.Locked, err = o.content(ctx, f); err != nil {
			return s, err
		}
	}
	identity := o.identities[string(s.key.Locked)]
	if identity == nil {
		if identity, err = o.secret.unlock(s.key.Locked); err != nil {
			return s, err
		}
		o.identities[string(s.key.Locked)] = identity
	}
	s.key.Recipient = identity.Recipient().String()
	s.key.Pushed = map[string][2]string{}
	s.opened = map[string][]byte{}
	var boxes []File
	for _, f := range listed {
		if plain, ours := unsealed(f); ours {
			boxes = append(boxes, plain)
		}
	}
	err = o.contents(ctx, boxes, func(f File, box []byte) error { return s.add(f, box, identity) })
	if errors.Is(err, errWrongKey) {
		err = errWrongKey // and not once for each file
	}
	return s, err
}

func (s *source) add(f File, box []byte, identity age.Identity) error {
	content, err := decrypt(identity, box)
	if _, wrongKey := errors.AsType[*age.NoIdentityMatchError](err); wrongKey {
		return errWrongKey
	} else if err != nil {
		return fmt.Errorf("%s cannot be decrypted: %w", f.Name(), err)
	}
	s.key.Pushed[f.stored] = [2]string{blobID(content), f.Blob}
	f.Blob = blobID(content)
	s.opened[f.Blob] = content
	s.files = append(s.files, f)
	return nil
}

var errWrongKey = errors.New("the mirror was encrypted to another key")

func (r Repo) content(ctx context.Context, f File) (content []byte, err error) {
	err = r.contents(ctx, []File{f}, func(_ File, data []byte) error {
		content = data
		return nil
	})
	return content, err
}

// each passes on the content of some of its files, in order.
func (s source) each(ctx context.Context, r Repo, files []File, visit func(File, []byte) error) (err error) {
	if s.opened == nil {
		return r.contents(ctx, files, visit)
	}
	for _, f := range files {
		err = errors.Join(err, visit(f, s.opened[f.Blob]))
	}
	return err
}
