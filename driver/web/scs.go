package web

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/justpg/justpg/driver"
)

// SCSSessionID is the key under which a request finds the ID of a logged-in user's session among its
// scs values, as [driver.Sessions.DeleteOthers] takes it.
const SCSSessionID = "justpg.id"

// scsOwner is the key of the user whose session that was when it was loaded.
const scsOwner = "justpg.user"

// SCSStore is a store for github.com/alexedwards/scs. That package saves whole sessions, so of two
// concurrent requests the later one's values win; but no save revives a session that has ended.
// Only hashes of tokens are kept, so SessionManager.Iterate is not supported.
type SCSStore struct {
	sessions driver.Sessions
	codec    SCSCodec
	userKey  string
}

// SCSCodec is scs.Codec.
type SCSCodec interface {
	Encode(deadline time.Time, values map[string]any) ([]byte, error)
	Decode(encoded []byte) (deadline time.Time, values map[string]any, err error)
}

// scsData is the JSON object that holds scs's bytes.
type scsData struct {
	Encoded []byte `json:"scs"`
}

// NewSCSStore returns a value for SessionManager.Store. codec is the manager's. userKey is the key under
// which the application puts a logged-in user's ID: a string, or anything else as [fmt.Sprint] prints it.
func NewSCSStore(db *driver.DB, codec SCSCodec, userKey string) *SCSStore {
	return &SCSStore{db.Sessions, codec, userKey}
}

// FindCtx returns the encoded values of a live session.
func (s *SCSStore) FindCtx(ctx context.Context, token string) (encoded []byte, found bool, err error) {
	session, found, err := s.sessions.Load(ctx, token)
	if !found {
		return nil, false, err
	}
	var data scsData
	if err := json.Unmarshal(session.Data, &data); err != nil || data.Encoded == nil {
		return nil, false, err
	}

	// RenewToken passes on nothing but the values, so they must say which session they are from.
	deadline, values, err := s.codec.Decode(data.Encoded)
	if err != nil {
		return nil, false, err
	}
	delete(values, SCSSessionID)
	delete(values, scsOwner)
	if session.UserID != "" {
		values[SCSSessionID], values[scsOwner] = session.ID, session.UserID
	}
	encoded, err = s.codec.Encode(deadline, values)
	return encoded, err == nil, err
}

// CommitCtx stores a session until expiry. For one that has ended it does nothing, also under a new token.
func (s *SCSStore) CommitCtx(ctx context.Context, token string, encoded []byte, expiry time.Time) error {
	_, values, err := s.codec.Decode(encoded)
	if err != nil {
		return err
	}
	session := driver.Session[any]{Data: scsData{encoded}, ExpiresAt: expiry}
	if user := values[s.userKey]; user != nil {
		session.UserID = fmt.Sprint(user)
	}
	if values[scsOwner] == session.UserID { // Otherwise this is a login or a logout.
		session.ID, _ = values[SCSSessionID].(string)
	}
	_, err = s.sessions.Save(ctx, token, session)
	return err
}

// DeleteCtx ends a session.
func (s *SCSStore) DeleteCtx(ctx context.Context, token string) error {
	_, err := s.sessions.Delete(ctx, token)
	return err
}

// Find is [SCSStore.FindCtx] without a context.
func (s *SCSStore) Find(token string) (encoded []byte, found bool, err error) {
	return s.FindCtx(context.Background(), token)
}

// Commit is [SCSStore.CommitCtx] without a context.
func (s *SCSStore) Commit(token string, encoded []byte, expiry time.Time) error {
	return s.CommitCtx(context.Background(), token, encoded, expiry)
}

// Delete is [SCSStore.DeleteCtx] without a context.
func (s *SCSStore) Delete(token string) error { return s.DeleteCtx(context.Background(), token) }
