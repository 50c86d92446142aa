// Type-checks the packages that `go list -json -deps -test` gives on stdin, and prints a line of JSON for each requested one.
//
// The one argument is GOARCH. Dependencies are checked from source without their function bodies, so nothing of the repository is
// compiled or run. This file must build with Go 1.19 and the standard library alone.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"strings"
)

type listed struct {
	ImportPath, Dir, Name      string
	GoFiles, CgoFiles, Imports []string
	ImportMap                  map[string]string
	DepOnly                    bool
	Module                     *struct{}
	Error                      *struct{ Err string }
}

// A place is where a name is written. Lines and columns count from 1, and columns in bytes.
type place struct {
	File      string
	Line, Col int
	Name      string
}

type use struct {
	Line, Col int
	Name      string
	Role      string
	Target    place
}

type report struct {
	Package    string
	Problem    string           `json:",omitempty"`
	Uses       map[string][]use `json:",omitempty"`
	Implements [][2]place       `json:",omitempty"`
}

type checker struct {
	files    *token.FileSet
	checked  map[string]*types.Package
	problems map[string]string
	reported map[string]bool
	named    []*types.Named
}

type importer func(string) (*types.Package, error)

func (find importer) Import(path string) (*types.Package, error) { return find(path) }

func main() {
	c := checker{
		files:    token.NewFileSet(),
		checked:  map[string]*types.Package{"unsafe": types.Unsafe},
		problems: map[string]string{},
		reported: map[string]bool{},
	}
	input, output := json.NewDecoder(bufio.NewReader(os.Stdin)), json.NewEncoder(os.Stdout)
	for {
		var p listed // `go list` puts a package after all that it imports
		if err := input.Decode(&p); err == io.EOF {
			break
		} else if err != nil {
			fail(err)
		}
		isTestMain := p.Name == "main" && strings.HasSuffix(p.ImportPath, ".test")
		if isTestMain || p.ImportPath == "unsafe" {
			continue
		}
		if found := c.check(p); found != nil {
			if err := output.Encode(found); err != nil {
				fail(err)
			}
		}
	}
	if err := output.Encode(report{Implements: c.implementations()}); err != nil {
		fail(err)
	}
}

func fail(err error) {
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}

// check types one package. It reports on files that were asked for, and that no earlier variant has covered.
func (c *checker) check(p listed) *report {
	var paths []string
	fresh := map[string]bool{}
	for _, name := range append(p.GoFiles, p.CgoFiles...) {
		path := filepath.Join(p.Dir, name)
		paths = append(paths, path)
		if !p.DepOnly && !c.reported[path] {
			fresh[path], c.reported[path] = true, true
		}
	}
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}, Defs: map[*ast.Ident]types.Object{}}
	trees, problem := c.typed(p, paths, info, len(fresh) > 0)
	found := &report{Package: strings.Fields(p.ImportPath)[0], Problem: problem}
	if problem != "" {
		c.problems[p.ImportPath] = problem
		if len(fresh) > 0 || (!p.DepOnly && len(paths) == 0) {
			return found
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	found.Uses = map[string][]use{}
	for _, tree := range trees {
		c.noteTypes(tree, info) // of every file, since a test's types satisfy only their own variant's interfaces
		if path := c.files.File(tree.Pos()).Name(); fresh[path] {
			found.Uses[path] = c.uses(tree, info)
		}
	}
	return found
}

// typed gives the package's syntax trees, or the first reason why it does not compile.
func (c *checker) typed(p listed, paths []string, info *types.Info, bodies bool) (trees []*ast.File, problem string) {
	if p.Error != nil {
		return nil, p.Error.Err
	}
	for _, path := range p.Imports {
		if inherited := c.problems[path]; inherited != "" {
			return nil, inherited
		}
	}
	for _, path := range paths {
		tree, err := parser.ParseFile(c.files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err.Error()
		}
		trees = append(trees, tree)
	}
	config := types.Config{
		IgnoreFuncBodies: !bodies,
		FakeImportC:      true,
		Sizes:            types.SizesFor("gc", os.Args[1]),
		Error: func(err error) {
			// Without its bodies or its C, a sound dependency seems to have faults.
			if problem == "" && (bodies || (len(p.CgoFiles) == 0 && !err.(types.Error).Soft && p.Module != nil)) {
				problem = err.Error()
			}
		},
		Importer: importer(func(path string) (*types.Package, error) {
			if mapped, ok := p.ImportMap[path]; ok {
				path = mapped
			}
			if found := c.checked[path]; found != nil {
				return found, nil
			}
			return nil, fmt.Errorf("go list did not find it")
		}),
	}
	if !bodies {
		info = nil
	}
	c.checked[p.ImportPath], _ = config.Check(strings.Fields(p.ImportPath)[0], c.files, trees, info)
	return trees, problem
}

// uses lists the names in a file that mean a declaration with a place.
func (c *checker) uses(tree *ast.File, info *types.Info) []use {
	found, called, skipped := []use{}, map[*ast.Ident]bool{}, map[*ast.Ident]bool{}
	ast.Inspect(tree, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.CallExpr:
			name := callee(node.Fun, info)
			converted, isConversion := info.Uses[name].(*types.TypeName)
			called[name] = !isConversion
			skipped[name] = isConversion && converted.IsAlias() // the graph leads past the alias
		case *ast.CompositeLit:
			called[callee(node.Type, info)] = true
		case *ast.Ident:
			if object := info.Uses[node]; isDeclaration(object) && !skipped[node] {
				at := c.place(node.Pos(), node.Name)
				found = append(found, use{at.Line, at.Col, at.Name, role(object, called[node]), c.placeOf(object)})
			}
		}
		return true
	})
	return found
}

// noteTypes keeps the types that can implement or be implemented. `type A B` is no interface in the graph.
func (c *checker) noteTypes(tree *ast.File, info *types.Info) {
	ast.Inspect(tree, func(node ast.Node) bool {
		if spec, ok := node.(*ast.TypeSpec); ok && !spec.Assign.IsValid() && info.Defs[spec.Name] != nil {
			named, ok := info.Defs[spec.Name].Type().(*types.Named)
			_, isWrittenOut := spec.Type.(*ast.InterfaceType)
			if ok && spec.TypeParams == nil && (isWrittenOut || !types.IsInterface(named)) {
				c.named = append(c.named, named)
			}
		}
		return true
	})
}

// role is the edge that a use adds where the graph has none. A type's name, as in a receiver, adds none.
func role(object types.Object, called bool) string {
	if called {
		return "calls"
	}
	if _, isType := object.(*types.TypeName); isType {
		return ""
	}
	return "references"
}

// isDeclaration is false for what has no node: built-ins, imports, labels, type parameters and local values.
func isDeclaration(object types.Object) bool {
	if object == nil || object.Pkg() == nil || !object.Pos().IsValid() {
		return false
	}
	switch object := object.(type) {
	case *types.Func:
		return true
	case *types.TypeName:
		_, isParameter := object.Type().(*types.TypeParam)
		return !isParameter
	case *types.Var:
		if object.IsField() {
			return true
		}
	}
	return object.Parent() == object.Pkg().Scope()
}

// callee is the name that a call or a literal is made through; nil for an element of a table of functions.
func callee(expression ast.Expr, info *types.Info) *ast.Ident {
	var generic ast.Expr
	switch expression := expression.(type) {
	case *ast.Ident:
		return expression
	case *ast.SelectorExpr:
		return expression.Sel
	case *ast.ParenExpr:
		return callee(expression.X, info)
	case *ast.IndexExpr:
		generic = expression.X
	case *ast.IndexListExpr:
		generic = expression.X
	default:
		return nil
	}
	name := callee(generic, info)
	if _, isTable := info.Uses[name].(*types.Var); isTable {
		return nil
	}
	return name
}

// implementations pairs each concrete type with the non-empty interfaces that it or its pointer satisfies.
func (c *checker) implementations() (pairs [][2]place) {
	having := map[string][]*types.Named{}
	for _, named := range c.named {
		methods := types.NewMethodSet(types.NewPointer(named)) // empty for an interface
		for i := 0; i < methods.Len(); i++ {
			id := methods.At(i).Obj().Id()
			having[id] = append(having[id], named)
		}
	}
	for _, named := range c.named {
		wanted, ok := named.Underlying().(*types.Interface)
		if !ok || wanted.NumMethods() == 0 || !wanted.IsMethodSet() {
			continue
		}
		fewest := having[wanted.Method(0).Id()]
		for i := 1; i < wanted.NumMethods(); i++ {
			if others := having[wanted.Method(i).Id()]; len(others) < len(fewest) {
				fewest = others
			}
		}
		for _, candidate := range fewest {
			if types.Implements(types.NewPointer(candidate), wanted) {
				pairs = append(pairs, [2]place{c.placeOf(candidate.Obj()), c.placeOf(named.Obj())})
			}
		}
	}
	return pairs
}

func (c *checker) placeOf(object types.Object) place { return c.place(object.Pos(), object.Name()) }

func (c *checker) place(position token.Pos, name string) place {
	found := c.files.PositionFor(position, false) // as in the file, whatever a //line comment says
	return place{found.Filename, found.Line, found.Column, name}
}
