package config

import (
	"path/filepath"
	"slices"
	"strings"
)

// findWorkspace returns the project folder that the file belongs to, or "". A file
// in no known place belongs to its folder if its text speaks of a workspace.
func (c clientFile) findWorkspace(text string) string {
	name := filepath.Base(c.path)
	// A plugin or an extension serves whichever project is open.
	if name == claudeDesktopFile || name == geminiExtensionFile || strings.Contains(text, "${CLAUDE_PLUGIN_ROOT}") {
		return ""
	}
	if folders := c.workspaceFolders(); len(folders) > 0 {
		return folders[0].path
	}
	workspace := projectAbove(c.dir)
	isProjectFile := slices.ContainsFunc(projectFiles, func(glob string) bool { return endsWith(name, glob) })
	isInProject := (isProjectFile || strings.Contains(text, "${workspace")) && !isUserSettings(c.dir, c.env.Home)
	if workspace == "" && (isInProject || name == ".mcp.json") {
		workspace = c.dir
	}
	if workspace == filepath.Clean(c.env.Home) {
		return ""
	}
	return workspace
}

// projectAbove returns the project that dir holds a client's settings for, or "".
func projectAbove(dir string) string {
	for _, glob := range projectFolders {
		if endsWith(dir, glob) {
			return filepath.Join(dir, strings.Repeat("../", partsOf(glob)))
		}
	}
	return ""
}

// workspaceFolder is one of the folders of a .code-workspace file.
type workspaceFolder struct{ name, path string }

func (c clientFile) workspaceFolders() []workspaceFolder {
	list := child(c.top, "folders")
	if list == nil {
		return nil
	}
	var folders []workspaceFolder
	for _, n := range list.Content {
		place := child(n, "path")
		if place == nil || place.Value == "" {
			continue
		}
		folder := workspaceFolder{path: absolute(c.dir, place.Value)}
		folder.name = filepath.Base(folder.path)
		if name := child(n, "name"); name != nil {
			folder.name = name.Value
		}
		folders = append(folders, folder)
	}
	return folders
}

// isUserSettings reports whether dir is in a hidden folder of home, such as
// .config.
func isUserSettings(dir, home string) bool {
	return home != "" && strings.HasPrefix(dir, filepath.Clean(home)+"/.")
}

// endsWith reports whether the last parts of path match a glob.
func endsWith(path, glob string) bool {
	parts := strings.Split(path, "/")
	last := parts[max(0, len(parts)-partsOf(glob)):]
	matched, _ := filepath.Match(glob, strings.Join(last, "/")) // The globs are constants.
	return matched
}

func partsOf(glob string) int { return strings.Count(glob, "/") + 1 }
