package cache

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/perfgate-jl/perfgate/gate/files"
)

const sealSuffix = ".seal"

// Seal records, beside a file or folder, a checksum of all that it holds.
func Seal(path string) error {
	sum, err := checksum(path)
	if err != nil {
		return err
	}
	return files.Write(path+sealSuffix, []byte(sum))
}

// Intact reports whether a file or folder is as it was sealed.
func Intact(path string) bool {
	sealed, readErr := files.Read(path+sealSuffix, 64)
	sum, err := checksum(path)
	return readErr == nil && err == nil && string(sealed) == sum
}

// checksum is meant for accidents, and is fast enough for compiled code.
func checksum(root string) (string, error) {
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	err := filepath.WalkDir(root, func(path string, item fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		_, _ = fmt.Fprintln(sum, path, item.Type())
		if !item.Type().IsRegular() {
			return nil
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		_, err = io.Copy(sum, file)
		return errors.Join(err, file.Close())
	})
	return fmt.Sprintf("%08x", sum.Sum32()), err
}
