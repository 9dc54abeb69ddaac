package web

import (
	"context"
	"encoding/json"
	"time"

	"github.com/justpg/justpg/driver"
)

// SCSStore is a store for github.com/alexedwards/scs. That package saves whole sessions, so of two
// concurrent requests the later one's values win; but no save revives a session that has ended.
// Only hashes of tokens are kept, so SessionManager.Iterate is not supported.
type SCSStore struct {
	// UserID, if set, reads the user from a session's encoded values, which lets
	// [driver.Sessions.List] and [driver.Sessions.DeleteUser] find the session.
	UserID func(encoded []byte) string

	sessions driver.Sessions
}

// scsData is the JSON object that holds scs's bytes.
type scsData struct {
	Encoded []byte `json:"scs"`
}

// NewSCSStore returns a value for SessionManager.Store.
func NewSCSStore(db *driver.DB) *SCSStore { return &SCSStore{sessions: db.Sessions} }

// FindCtx returns the encoded values of a live session.
func (s *SCSStore) FindCtx(ctx context.Context, token string) (encoded []byte, found bool, err error) {
	stored, found, err := s.sessions.Get(ctx, token)
	if !found {
		return nil, false, err
	}
	var data scsData
	err = json.Unmarshal(stored, &data)
	return data.Encoded, err == nil && data.Encoded != nil, err
}

// CommitCtx stores a session until expiry. For one that has ended it does nothing.
func (s *SCSStore) CommitCtx(ctx context.Context, token string, encoded []byte, expiry time.Time) error {
	var userID string
	if s.UserID != nil {
		userID = s.UserID(encoded)
	}
	_, err := s.sessions.Save(ctx, token, scsData{encoded}, expiry, userID)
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
