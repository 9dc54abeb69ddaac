package driver

import (
	"encoding/json"
	"fmt"
)

func encodeJSON(value any) ([]byte, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return data, nil
}

func decodeJSON[T any](data []byte) (value T, err error) {
	if err := json.Unmarshal(data, &value); err != nil {
		return *new(T), fmt.Errorf("justpg: decoding a %T: %w", value, err)
	}
	return value, nil
}
