package diagnose

import (
	"errors"
	"fmt"
	"strings"
	"syscall"

	"github.com/clfuzz/clfuzz/drivers"
)

// errIfOutOfSpace returns an error if a full disk kept a device from answering.
// That is nobody's bug, but a verdict without that device would say that all is well.
func errIfOutOfSpace(trials []ExamTrial) error {
	for _, trial := range trials {
		finished := trial.Outcome.Status == drivers.Built || trial.Outcome.Status == drivers.Ran
		if errors.Is(trial.Err, syscall.ENOSPC) || !finished && strings.Contains(strings.ToLower(trial.Outcome.Log), syscall.ENOSPC.Error()) {
			return fmt.Errorf("%s could not finish, because the disk that holds the scratch files is full; free some space, or set TMPDIR", trial.Device.Info().ID)
		}
	}
	return nil
}
