package backup

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"filippo.io/age"

	"waterbear/core/codec"
	"waterbear/core/machine/home"
)

// mirrorKey is all that this machine needs to write the mirror. It cannot read it.
type mirrorKey struct {
	Recipient string `json:"recipient"`
	// Locked is the identity, encrypted to a passphrase, where the person chose one.
	Locked []byte `json:"locked,omitempty"`
	// Pushed has, for each path in the mirror, the blob ids of its content and of its encrypted form.
	Pushed map[string][2]string `json:"pushed,omitempty"`
}

// ErrNoKey means that a mirror is configured, and has not been given a key.
var ErrNoKey = errors.New("the mirror waits for a key, and nothing is pushed until you run: waterbear backup encrypt. " +
	"Anything that was pushed before is not encrypted, and may hold secrets")

func (r Repo) keyFile() string { return filepath.Join(r.Dir(), "waterbear-key.json") }

func (r Repo) key() (k mirrorKey, err error) {
	data, err := os.ReadFile(r.keyFile())
	if os.IsNotExist(err) {
		return k, ErrNoKey
	} else if err != nil {
		return k, err
	}
	return k, codec.Unmarshal(data, &k)
}

func (r Repo) saveKey(k mirrorKey) error {
	data, err := codec.Marshal(k)
	if err != nil {
		return err
	}
	return home.Refresh(r.keyFile(), data)
}

const shortestPassphrase = 12

// UsePassphrase makes a new key for the mirror, which is kept in it, encrypted to the passphrase.
func (r Repo) UsePassphrase(passphrase string) error {
	if len([]rune(passphrase)) < shortestPassphrase {
		return fmt.Errorf("a passphrase needs at least %d characters, since anybody with the repository can try guesses", shortestPassphrase)
	}
	identity, err := age.GenerateX25519Identity()
	if err != nil {
		return err
	}
	lock, err := age.NewScryptRecipient(passphrase)
	if err != nil {
		return err
	}
	locked, err := encrypt(lock, []byte(identity.String()+"\n"))
	if err != nil {
		return err
	}
	return r.saveKey(mirrorKey{Recipient: identity.Recipient().String(), Locked: locked})
}

// UseKey encrypts the mirror to an age public key, or to that of an identity file.
func (r Repo) UseKey(key string) error {
	if !strings.HasPrefix(key, "age1") {
		identity, err := readIdentity(key)
		if err != nil {
			return err
		}
		key = identity.Recipient().String()
	}
	if _, err := age.ParseX25519Recipient(key); err != nil {
		return fmt.Errorf("that is not a public key as age-keygen prints it: %w", err)
	}
	return r.saveKey(mirrorKey{Recipient: key})
}

func readIdentity(file string) (*age.X25519Identity, error) {
	if strings.HasPrefix(file, "AGE-SECRET-KEY") {
		return nil, errors.New("give the file that holds the secret key, and not the key itself, which others can read on a command line")
	}
	text, err := home.ReadText(file)
	if err != nil {
		return nil, err
	}
	return parseIdentity(text, file)
}

func parseIdentity(text []byte, source string) (*age.X25519Identity, error) {
	identities, _ := age.ParseIdentities(bytes.NewReader(text)) // its error could quote the key
	for _, identity := range identities {
		if plain, ok := identity.(*age.X25519Identity); ok {
			return plain, nil
		}
	}
	return nil, fmt.Errorf("%s does not hold a key as age-keygen writes it", source)
}

// Secret is how a person opens the mirror.
type Secret struct {
	// KeyFile is their age identity. Passphrase is asked only if the mirror was set up with one.
	KeyFile    string
	Passphrase func() (string, error)
}

// unlock finds the identity for a snapshot, which has a locked one or needs the person's own.
func (s Secret) unlock(locked []byte) (*age.X25519Identity, error) {
	switch {
	case s.KeyFile != "":
		return readIdentity(s.KeyFile)
	case locked == nil:
		return nil, errors.New("the mirror is encrypted to a key. Give its file with --key")
	}
	passphrase, err := s.Passphrase()
	if err != nil {
		return nil, err
	}
	opener, err := age.NewScryptIdentity(passphrase)
	if err != nil {
		return nil, err
	}
	text, err := decrypt(opener, locked)
	if err != nil {
		return nil, errors.New("that is not the mirror's passphrase")
	}
	return parseIdentity(text, lockedKey)
}

func encrypt(to age.Recipient, content []byte) ([]byte, error) {
	var sealed bytes.Buffer
	w, err := age.Encrypt(&sealed, to)
	if err != nil {
		return nil, err
	}
	_, err = w.Write(content)
	err = cmp.Or(err, w.Close())
	return sealed.Bytes(), err
}

func decrypt(with age.Identity, sealed []byte) ([]byte, error) {
	content, err := age.Decrypt(bytes.NewReader(sealed), with)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(content)
}
