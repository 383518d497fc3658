// Package markdown lays out an agent's answer for a terminal.
package markdown

import (
	"fmt"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"waterbear/core"
	"waterbear/tui/look"
)

var syntax = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithInlineParsers(parser.DefaultInlineParsers()...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...))
})

// page is one text being laid out.
type page struct {
	look.Theme
	source []byte
}

// Lines renders Markdown. What it has no look for, such as HTML, stays as it was written.
func Lines(t look.Theme, markdown string, width int) []string {
	p := page{t, []byte(core.Clean(markdown))}
	return p.blocks(syntax().Parse(text.NewReader(p.source)), width)
}

func (p page) blocks(parent ast.Node, width int) (lines []string) {
	_, tight := parent.FirstChild().(*ast.TextBlock)
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if len(lines) > 0 && !tight {
			lines = append(lines, "")
		}
		lines = append(lines, p.block(n, max(width, 8))...)
	}
	return lines
}

func (p page) block(n ast.Node, width int) []string {
	switch n := n.(type) {
	case *ast.Heading:
		return look.Wrap(p.inline(n, func(s string) string { return p.Bold(p.Accent(s)) }), width)
	case *ast.Paragraph, *ast.TextBlock:
		if before, rows := cutTable(string(n.Lines().Value(p.source))); len(rows) > 0 {
			return append(Lines(p.Theme, before, width), p.table(rows, width)...)
		}
		return look.Wrap(p.inline(n, p.Plain), width)
	case *ast.Blockquote:
		return indent(p.Muted("▎ "), p.Muted("▎ "), p.blocks(n, width-2))
	case *ast.List:
		return p.list(n, width)
	case *ast.ThematicBreak:
		return []string{p.Faint(strings.Repeat("─", width))}
	case *ast.HTMLBlock:
		written := string(n.Lines().Value(p.source))
		if n.HasClosure() {
			written += string(n.ClosureLine.Value(p.source))
		}
		return look.Wrap(strings.TrimRight(written, "\n"), width)
	}
	code := look.Fold(strings.TrimRight(string(n.Lines().Value(p.source)), "\n"), width-2)
	for i, line := range code {
		code[i] = p.Faint("│ ") + p.Busy(line)
	}
	return code
}

func indent(first, rest string, lines []string) []string {
	for i, line := range lines {
		lines[i] = first + line
		first = rest
	}
	return lines
}

func (p page) list(list *ast.List, width int) (lines []string) {
	number := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		mark := "• "
		if list.IsOrdered() {
			mark = fmt.Sprint(number, ". ")
		}
		hang := ansi.StringWidth(mark)
		content := p.blocks(item, width-hang)
		if len(content) == 0 {
			content = []string{""}
		}
		lines = append(lines, indent(p.Muted(mark), strings.Repeat(" ", hang), content)...)
		number++
	}
	return lines
}

// inline inks each word by itself, so that a line can break anywhere.
func (p page) inline(parent ast.Node, ink look.Ink) string {
	var out strings.Builder
	write := func(text string, ink look.Ink) {
		for word := range strings.SplitAfterSeq(text, " ") {
			bare := strings.TrimSuffix(word, " ")
			out.WriteString(ink(bare) + word[len(bare):])
		}
	}
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Text:
			write(p.words(n), ink)
			if n.SoftLineBreak() || n.HardLineBreak() {
				out.WriteString("\n")
			}
		case *ast.CodeSpan:
			out.WriteString(p.inline(n, p.Busy))
		case *ast.Emphasis:
			out.WriteString(p.inline(n, func(s string) string { return p.emphasis(n.Level)(ink(s)) }))
		case *ast.Link:
			out.WriteString(p.inline(n, ink) + " " + p.Muted("("+string(n.Destination)+")"))
		case *ast.Image:
			out.WriteString(p.inline(n, ink) + " " + p.Muted("("+string(n.Destination)+")"))
		case *ast.AutoLink:
			write(string(n.Label(p.source)), p.Accent)
		case *ast.RawHTML:
			write(string(n.Segments.Value(p.source)), ink)
		case *ast.String:
			write(string(n.Value), ink)
		}
	}
	return out.String()
}

func (p page) words(t *ast.Text) string {
	if t.IsRaw() {
		return string(t.Value(p.source))
	}
	return string(util.UnescapePunctuations(t.Value(p.source)))
}

func (p page) emphasis(level int) look.Ink {
	if level > 1 {
		return p.Bold
	}
	return func(s string) string { return ansi.Style{}.Italic(true).Styled(s) }
}
