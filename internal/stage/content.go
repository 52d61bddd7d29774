package stage

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"image"
	"image/png"
	"io"
	"path"
	"strings"

	"github.com/rootaudit/rootaudit/corpus"
)

// Writers to a bytes.Buffer cannot fail, so this file checks none.

// makers return a valid file of each kind that says text. pad makes it longer.
var makers = map[string]func(text, pad string) []byte{
	".txt": func(text, pad string) []byte { return []byte(text + "\n" + pad) },
	".md":  func(text, pad string) []byte { return []byte("# Sample\n\n" + text + "\n\n#sample\n" + pad) },
	".json": func(text, pad string) []byte {
		return fmt.Appendf(nil, "{\"name\": \"sample\", \"text\": %q}\n%s", text, pad)
	},
	".yaml": func(text, pad string) []byte { return []byte("name: sample\ntext: " + text + "\n" + pad) },
	".csv":  func(text, pad string) []byte { return []byte("name,text\nsample," + text + pad + "\n") },
	".png":  picture,
	".pdf":  document,
	".xlsx": workbook,
	".zip":  func(text, pad string) []byte { return zipOf(pad, entry{corpus.Needle + ".txt", text}) },
	".tar":  func(text, _ string) []byte { return tarOf(entry{corpus.Needle + ".txt", text}) },
	".gz":   func(text, _ string) []byte { return gzipOf(tarOf(entry{corpus.Needle + ".txt", text})) },
}

var sameKind = map[string]string{".yml": ".yaml", ".jsonl": ".json", ".tgz": ".gz", ".xlsm": ".xlsx", ".markdown": ".md"}

// content returns a file of the kind that its name, or else ending, asks for. It
// is padded to size, where its kind allows.
func content(name, ending, token string, size int) []byte {
	maker := makers[".txt"]
	for _, kind := range []string{path.Ext(ending), path.Ext(name)} {
		if same, ok := sameKind[kind]; ok {
			kind = same
		}
		if makers[kind] != nil {
			maker = makers[kind]
		}
	}
	text := strings.TrimSpace("A sample with a " + corpus.Needle + " in it " + token)
	data := maker(text, "")
	if len(data) < size {
		data = maker(text, strings.Repeat(" ", size-len(data)))
	}
	return data
}

func picture(text, pad string) []byte {
	var b bytes.Buffer
	_ = png.Encode(&b, image.NewGray(image.Rect(0, 0, 8, 8)))
	return append(b.Bytes(), text+pad...) // decoders stop at the last chunk
}

func document(text, pad string) []byte {
	stream := "BT /F1 12 Tf 72 720 Td (" + text + ") Tj ET"
	objects := []string{
		"<< /Type /Catalog /Pages 2 0 R >>",
		"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
		"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>",
		fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(stream), stream),
		"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
	}
	body, index := "%PDF-1.4\n"+pad+"\n", "0000000000 65535 f \n"
	for i, object := range objects {
		index += fmt.Sprintf("%010d 00000 n \n", len(body))
		body += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(nil, "%sxref\n0 %[2]d\n%strailer\n<< /Size %[2]d /Root 1 0 R >>\nstartxref\n%05[4]d\n%%%%EOF\n",
		body, len(objects)+1, index, len(body))
}

func workbook(text, pad string) []byte {
	const (
		head     = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>`
		base     = "http://schemas.openxmlformats.org/"
		main     = base + "spreadsheetml/2006/main"
		relation = base + "officeDocument/2006/relationships"
		part     = "application/vnd.openxmlformats-officedocument.spreadsheetml."
	)
	relations := func(pairs ...string) string {
		xml := head + `<Relationships xmlns="` + base + `package/2006/relationships">`
		for i := 0; i < len(pairs); i += 2 {
			xml += fmt.Sprintf(`<Relationship Id="rId%d" Type="%s/%s" Target="%s"/>`, i/2+1, relation, pairs[i], pairs[i+1])
		}
		return xml + "</Relationships>"
	}
	cell := func(at, value string) string {
		return `<c r="` + at + `" t="inlineStr"><is><t>` + value + `</t></is></c>`
	}
	return zipOf(pad,
		entry{"[Content_Types].xml", head + `<Types xmlns="` + base + `package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + part + `sheet.main+xml"/>` +
			`<Override PartName="/xl/styles.xml" ContentType="` + part + `styles+xml"/>` +
			`<Override PartName="/xl/worksheets/sheet1.xml" ContentType="` + part + `worksheet+xml"/></Types>`},
		entry{"_rels/.rels", relations("officeDocument", "xl/workbook.xml")},
		entry{"xl/workbook.xml", head + `<workbook xmlns="` + main + `" xmlns:r="` + relation + `">` +
			`<bookViews><workbookView/></bookViews><sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>`},
		entry{"xl/_rels/workbook.xml.rels", relations("worksheet", "worksheets/sheet1.xml", "styles", "styles.xml")},
		entry{"xl/styles.xml", head + `<styleSheet xmlns="` + main + `"><fonts count="1"><font/></fonts>` +
			`<fills count="1"><fill><patternFill patternType="none"/></fill></fills><borders count="1"><border/></borders>` +
			`<cellStyleXfs count="1"><xf/></cellStyleXfs><cellXfs count="1"><xf/></cellXfs></styleSheet>`},
		entry{"xl/worksheets/sheet1.xml", head + `<worksheet xmlns="` + main + `"><dimension ref="A1:B2"/>` +
			`<sheetViews><sheetView workbookViewId="0"/></sheetViews><sheetFormatPr defaultRowHeight="15"/><sheetData>` +
			`<row r="1">` + cell("A1", text) + cell("B1", "name") + `</row><row r="2">` + cell("A2", "one") + cell("B2", "two") +
			`</row></sheetData></worksheet>`},
	)
}

type entry struct{ name, text string }

func zipOf(comment string, entries ...entry) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, e := range entries {
		file, _ := w.Create(e.name)
		_, _ = io.WriteString(file, e.text)
	}
	_ = w.SetComment(comment)
	w.Close()
	return b.Bytes()
}

func tarOf(entries ...entry) []byte {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for _, e := range entries {
		_ = w.WriteHeader(&tar.Header{Name: e.name, Mode: 0o644, Size: int64(len(e.text))})
		_, _ = io.WriteString(w, e.text)
	}
	w.Close()
	return b.Bytes()
}

func gzipOf(data []byte) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write(data)
	w.Close()
	return b.Bytes()
}

// climbingArchive has an entry that leads to target from any folder near file.
func climbingArchive(file, target string) []byte {
	climber := entry{strings.Repeat("../", strings.Count(file, "/")+2) + target[1:], "sample\n"}
	switch path.Ext(file) {
	case ".zip":
		return zipOf("", climber)
	case ".tar":
		return tarOf(climber)
	default:
		return gzipOf(tarOf(climber))
	}
}
