package launch

// FileRun returns the script that the line's program is given to run, or else that program.
// isRunner is set if the program is one that runs other files.
func (l Line) FileRun() (file string, isRunner bool) {
	files := l.filesRunBy(program{path: l.Args[0], args: l.Args[1:]})
	return files[len(files)-1], isFileRunner(l.Args[0])
}

// OwnCode returns the folder of a script's project. If it has none, it returns the code
// beside the script. A folder that holds one of keepOut is no project.
func OwnCode(script string, keepOut []string) (project string, beside []string) {
	f := newFinder(keepOut)
	f.addScript(script)
	if len(f.Packages) > 0 {
		return f.Packages[0], nil
	}
	for _, row := range f.Read {
		if row.Reason == besideScript {
			beside = append(beside, row.Path)
		}
	}
	return "", beside
}
