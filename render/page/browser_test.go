package page_test

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/page"
)

var stopBrowser = func() {}

// sharedBrowser is nil when there is no Chromium.
var sharedBrowser = sync.OnceValues(func() (context.Context, error) {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			// The tests may run as root, and no name is to resolve.
			allocator, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
				chromedp.ExecPath(path), chromedp.NoSandbox, chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))...)
			ctx, _ := chromedp.NewContext(allocator)
			stopBrowser = stop
			return ctx, chromedp.Do(ctx, chromedp.Navigate("about:blank"))
		}
	}
	return nil, nil
})

func TestMain(m *testing.M) {
	m.Run()
	stopBrowser()
}

// A tab shows a page from a file. Its test fails if the page logs anything,
// throws, breaks its own security policy or requests anything.
type tab struct {
	testing.TB
	ctx context.Context
}

func judged(r *report.Report) *report.Report {
	policy.Judge(r)
	return r
}

func htmlOf(t testing.TB, r *report.Report) []byte {
	t.Helper()
	html, err := page.Report(r)
	if err != nil {
		t.Fatal(err)
	}
	return html
}

func open(t testing.TB, r *report.Report) tab {
	t.Helper()
	b := load(t, htmlOf(t, r))
	b.until(`document.body.dataset.ready`)
	return b
}

func load(t testing.TB, html []byte) tab {
	t.Helper()
	browser, err := sharedBrowser()
	if err != nil {
		t.Fatal(err)
	} else if browser == nil {
		t.Skip("SKIPPED: Chromium is not on PATH")
	}
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, html, 0o644); err != nil {
		t.Fatal(err)
	}
	ctx, closeTab := chromedp.NewContext(browser)
	address := (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()
	messages, requests := chromedp.Console(ctx), chromedp.Events(ctx, network.RequestWillBeSent)
	var listeners sync.WaitGroup
	listeners.Go(func() {
		for message, err := range messages {
			if err == nil {
				t.Errorf("the page logged %+v", message)
			}
		}
	})
	listeners.Go(func() {
		for event, err := range requests {
			if err == nil && event.Request.URL != address && event.Request.URL != "about:blank" {
				t.Errorf("the page requested %s", event.Request.URL)
			}
		}
	})
	ctx, stop := context.WithTimeout(ctx, 2*time.Minute)
	t.Cleanup(func() { stop(); closeTab(); listeners.Wait() })
	b := tab{t, ctx}
	b.prefer("light")
	b.do(chromedp.EmulateViewport(1200, 900), chromedp.Navigate(address))
	return b
}

func (b tab) must(_ any, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	b.must(nil, chromedp.Do(b.ctx, steps...))
}

func (b tab) prefer(scheme string) {
	b.must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	}))
}

func eval[T any](b tab, format string, args ...any) T {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	b.must(value, err)
	return value
}

// eventually asks until the answer is good, and returns the last answer.
func eventually[T any](ask func() T, good func(T) bool) (T, bool) {
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		if answer := ask(); good(answer) || time.Now().After(deadline) {
			return answer, good(answer)
		}
	}
}

func (b tab) until(format string, args ...any) {
	b.Helper()
	if _, ok := eventually(func() bool { return eval[bool](b, "Boolean("+format+")", args...) }, func(ok bool) bool { return ok }); !ok {
		b.Fatalf("never true: "+format, args...)
	}
}

// text is what is shown in the elements that match, with a "|" between them.
func (b tab) text(selector string) string {
	b.Helper()
	return eval[string](b, `[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility()).map((e) => e.innerText.replace(/\s+/g, ' ').trim()).join('|')`, selector)
}

func (b tab) reads(selector, want string) {
	b.Helper()
	if got, ok := eventually(func() string { return b.text(selector) }, func(got string) bool { return got == want }); !ok {
		b.Fatalf("%s reads\n%s\nwant\n%s", selector, got, want)
	}
}

func (b tab) holds(selector, want string) {
	b.Helper()
	if got, ok := eventually(func() string { return b.text(selector) }, func(got string) bool { return strings.Contains(got, want) }); !ok {
		b.Fatalf("%s reads\n%s\nwithout\n%s", selector, got, want)
	}
}

// point scrolls to an element and gives a place in it, as fractions of its box.
func (b tab) point(selector string, across, down float64) (x, y float64) {
	b.Helper()
	at := eval[[2]float64](b, `(() => {
		const e = document.querySelector(%q);
		e.scrollIntoView({block: 'center'});
		const box = e.getBoundingClientRect();
		return [box.left + box.width * %v, box.top + box.height * %v];
	})()`, selector, across, down)
	return at[0], at[1]
}

func (b tab) click(selector string) {
	b.Helper()
	b.do(chromedp.MouseClickXY(b.point(selector, 0.5, 0.5)))
}

func (b tab) press(selector, keys string) {
	b.Helper()
	b.do(chromedp.Focus(selector), chromedp.KeyEvent(keys))
}

// choose picks a menu's entry by its text.
func (b tab) choose(selector, entry string) {
	b.Helper()
	eval[any](b, `{
		const menu = document.querySelector(%q);
		menu.value = [...menu.options].find((option) => option.text === %q).value;
		for (const name of ['input', 'change']) menu.dispatchEvent(new Event(name, {bubbles: true}));
	}`, selector, entry)
}

func (b tab) picture(selector string) string {
	b.Helper()
	return eval[string](b, `new Promise(requestAnimationFrame).then(() => document.querySelector(%q).toDataURL())`, selector)
}

// redraws fails unless the action changes a canvas.
func (b tab) redraws(selector string, action func()) {
	b.Helper()
	before := b.picture(selector)
	action()
	if _, ok := eventually(func() string { return b.picture(selector) }, func(after string) bool { return after != before }); !ok {
		b.Fatalf("%s did not change", selector)
	}
}
