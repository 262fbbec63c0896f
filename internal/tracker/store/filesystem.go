package store

import (
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// sharedFileSystems are those that several machines may mount at once. A
// write-ahead log needs shared memory, which machines do not have between them.
var sharedFileSystems = []uint32{
	unix.NFS_SUPER_MAGIC, unix.SMB_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC,
	unix.CEPH_SUPER_MAGIC, unix.AFS_SUPER_MAGIC, unix.AFS_FS_MAGIC, unix.V9FS_MAGIC, unix.OCFS2_SUPER_MAGIC,
	unix.FUSE_SUPER_MAGIC, // sshfs, GlusterFS and others
	0x0bd00bd0,            // Lustre
	0x47504653,            // GPFS
	0x19830326,            // BeeGFS
	0xaad7aaea,            // PanFS
	0x01161970,            // GFS2
}

// statfs is replaced by tests, which cannot mount anything.
var statfs = unix.Statfs

// journalMode is the fastest mode that is safe where the file lies.
func journalMode(path string) string {
	var info unix.Statfs_t
	if statfs(path, &info) != nil || slices.Contains(sharedFileSystems, uint32(info.Type)) {
		return "DELETE"
	}
	return "WAL"
}

// frozen reports whether a store that has no changes under way lies where we
// cannot write. SQLite could not make its log there, even to read.
func frozen(path string) bool {
	log, err := os.Stat(path + "-wal")
	switch dir := filepath.Dir(path); {
	case unix.Access(path+"-journal", unix.F_OK) == nil:
		return false
	case err != nil:
		return !writable(dir) || full(dir)
	default: // an attempt to open it on a full disk leaves an empty log
		return log.Size() == 0 && full(dir)
	}
}

// logRoom is the space that SQLite needs for the index of its log.
const logRoom = 32 << 10

func full(dir string) bool {
	var info unix.Statfs_t
	return statfs(dir, &info) == nil && info.Blocks > 0 && info.Bavail*uint64(info.Bsize) < logRoom
}

func mountedReadOnly(dir string) bool {
	var info unix.Statfs_t
	return statfs(dir, &info) == nil && info.Flags&unix.ST_RDONLY != 0
}

// writable is replaced by tests, which may run as root.
var writable = func(dir string) bool { return unix.Access(dir, unix.W_OK) == nil }
