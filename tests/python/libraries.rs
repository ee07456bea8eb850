//! The objects of well-known libraries, on their oldest and newest versions.

use std::path::PathBuf;
use std::sync::LazyLock;

use crate::runtimes::{Observed, lookup, tools, versions};
use crate::support::Sandbox;

fn armed(python: PathBuf) -> PathBuf {
    let on = Sandbox::new().gb(&["on", "--python", python.to_str().unwrap()]);
    assert_eq!(on.code, Some(0), "tests/run installs it: {on:#?}");
    python
}

static LIBRARIES: LazyLock<[PathBuf; 2]> = LazyLock::new(|| {
    ["libraries", "libraries-oldest"].map(|name| armed(tools().join(name).join("bin/python")))
});

#[track_caller]
fn on(pythons: &[PathBuf], program: &str, check: impl Fn(&Sandbox, &Observed)) {
    let sandbox = Sandbox::with(&[("main.py", program)]);
    for python in pythons {
        println!("on {}", python.display());
        let [mut clean, mut armed] = [(); 2].map(|()| sandbox.command(python));
        check(&sandbox, &sandbox.compare(clean.arg("main.py").env("GB_DISABLE", "1"), armed.arg("main.py")));
    }
}

/// Each is an expression, and a part of how it reads.
#[track_caller]
fn read_as(pythons: &[PathBuf], setup: &str, cases: &[(&str, &str)]) {
    let locals: String =
        cases.iter().enumerate().map(|(at, (it, _))| format!("    v{at} = {it}\n")).collect();
    on(pythons, &format!("{setup}\ndef main():\n{locals}    1 / 0\nmain()\n"), |_, seen| {
        assert_eq!(seen.message(), "division by zero", "{}", seen.run.stderr);
        let shown = (0..cases.len()).map(|at| seen.local(&format!("v{at}")));
        let wrong =
            Vec::from_iter(shown.zip(cases).filter(|(shown, (_, expected))| !shown.contains(expected)));
        assert!(wrong.is_empty() && !seen.on_disk.contains("zq8vk3mw7"), "{wrong:#?}");
    });
}

#[test]
fn arrays_frames_and_series() {
    let setup = "import numpy as np, pandas as pd, polars as pl
class Loud(np.ndarray):
    def item(self, *_): raise SystemExit('the program ran')
    shape = property(item)
def broken():
    frame = pd.DataFrame()
    frame.__dict__['_mgr'] = 'other'
    return frame";
    read_as(
        &*LIBRARIES,
        setup,
        &[
            (
                "np.arange(6).reshape(2, 3).T",
                "ndarray(shape=(3, 2), dtype='int64', data=[[0, 3], [1, 4], [2, 5]])",
            ),
            ("np.zeros(10**6, 'f4')", "0.0, …999990 more]"),
            ("np.ones(1).view(Loud)", "data=[1.0]"),
            ("np.array(['2024-02-29'], 'M8[ns]')", "data=[2024-02-29T00:00:00]"),
            (
                "pd.DataFrame({'a': [1, 2], 'b': [.5, None], 'c': [3, 4]})",
                "shape=(2, 3), columns=(a=int64[1, 2], b=float64[0.5, nan], c=int64[3, 4])",
            ),
            ("pd.DataFrame({'name': ['x'], 'password': ['zq8v' + 'k3mw7']})", "['x'], password=<redacted>"),
            (
                "pd.DataFrame(np.arange(4).reshape(2, 2), index=[7, 9])",
                "{0: int64[0, 2], 1: int64[1, 3]}, index=int64[7, 9]",
            ),
            (
                "pd.Series(['b', 'a', None], dtype='category', name='kind')",
                "name='kind', values=category['b', 'a', <NA>]",
            ),
            ("pd.Series([1, None], dtype='Int64')", "Int64[1, <NA>]"),
            ("pd.Series({'a': 1.5})", "float64{'a': 1.5}"),
            ("pd.Series(pd.to_datetime(['2024-02-29']))", "[2024-02-29T00:00:00]"),
            ("pd.DataFrame({'a': [1], 'b': [2], 'c': [3]}).set_index(['a', 'b'])", "index=[(1, 2)]"),
            (
                "pl.DataFrame({'a': [1, None], 'b': ['x', 'y']})",
                "shape=(2, 2), columns=(a=Int64[1, None], b=String['x', 'y'])",
            ),
            ("pl.Series('n', [1.5])", "name='n', values=Float64[1.5]"),
            ("broken()", "_mgr='other'"),
        ],
    );
}

#[test]
fn tensors() {
    let pythons = Vec::from_iter(
        versions("pytorch-cpu", "bin/python").into_iter().filter(|it| it.is_absolute()).map(armed),
    );
    read_as(
        &pythons,
        "import torch",
        &[
            (
                "torch.arange(6).reshape(2, 3).T",
                "Tensor(shape=(3, 2), dtype='int64', data=[[0, 3], [1, 4], [2, 5]])",
            ),
            ("torch.nn.Parameter(torch.ones(1))", "dtype='float32', data=[1.0], requires_grad=True"),
            ("torch.tensor(2.5)", "data=2.5"),
            ("torch.empty(4, device='meta')", "device='meta'"),
        ],
    );
}

const DJANGO: &str = "import django, django.conf
django.conf.settings.configure(DATABASES={'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': ':memory:'}}, ALLOWED_HOSTS=['*'])
django.setup()
from django.db import connection, models
class Order(models.Model):
    plan = models.CharField(max_length=9)
    class Meta: app_label = 'shop'
with connection.schema_editor() as editor: editor.create_model(Order)
Order.objects.create(plan='gold')
";
const ALCHEMY: &str = "import sqlalchemy as sa, sqlalchemy.orm as orm, pydantic
class Base(orm.DeclarativeBase): pass
class Item(Base):
    __tablename__ = 'items'
    id = sa.Column(sa.Integer, primary_key=True)
    name = sa.Column(sa.String)
db = orm.Session(sa.create_engine('sqlite://'))
Base.metadata.create_all(db.bind)
db.add(Item(name='tea'))
class Form(pydantic.BaseModel, extra='allow'):
    seats: int
    site: pydantic.AnyUrl
";

#[test]
fn rows_and_queries_with_no_query_run() {
    let counted = "import atexit\nconnection.force_debug_cursor = True\natexit.register(lambda: print(len(connection.queries)))
def fetched(rows):\n    len(rows)\n    return rows";
    read_as(
        &*LIBRARIES,
        &format!("{DJANGO}{ALCHEMY}{counted}"),
        &[
            ("Order.objects.get()", "Order(id=1, plan='gold')"),
            (
                "Order.objects.filter(plan='team', id__gt=3)",
                "model=<class Order>, filter={'id__gt': 3, 'plan': 'team'}, rows='not fetched'",
            ),
            ("Order.objects.exclude(plan='team')", "filter=Ellipsis"),
            ("fetched(Order.objects.all())", "rows=[Order(id=1, plan='gold')]"),
            ("db.query(Item).one()", "name='tea'"),
            ("db.execute(sa.select(Item.id, Item.name)).one()", "Row(id=1, name='tea')"),
            ("sa.select(Item).where(Item.name == 'tea')", "Select(of='items', filter={'name': 'tea'})"),
            ("db.query(Item).filter(Item.id > 3)", "filter={'id__gt': 3}"),
            (
                "Form(seats=2, site='https://shop.test/a', note='n')",
                "Form(seats=2, site=URL('https://shop.test/a'), note='n')",
            ),
        ],
    );
}

#[test]
fn requests_and_responses() {
    let setup = "import aiohttp.test_utils, django.test, flask, httpx, requests, starlette.requests
KEY = {'X-Api-Key': 'zq8v' + 'k3mw7'}
def answered():
    response = requests.Response()
    response.status_code, response.url, response._content = 502, 'http://shop.test/', b'down'
    return response
SCOPE = {'type': 'http', 'method': 'PUT', 'path': '/a', 'query_string': b'n=1', 'headers': [(b'x-api-key', b'zq8v' + b'k3mw7')]}";
    read_as(
        &*LIBRARIES,
        &format!("{DJANGO}{setup}"),
        &[
            ("answered()", "Response(status_code=502, url='http://shop.test/', body=b'down'"),
            (
                "requests.Request('GET', 'http://shop.test/a', KEY).prepare()",
                "method='GET', url='http://shop.test/a', body=None, headers=CaseInsensitiveDict{'X-Api-Key': <redacted>}",
            ),
            (
                "httpx.Response(404, text='no', request=httpx.Request('GET', 'http://u:zq8v' + 'k3mw7@shop.test:81/a?n=1'))",
                "status_code=404, url=URL('http://u:<redacted>@shop.test:81/a?n=1'), body=b'no'",
            ),
            (
                "starlette.requests.Request(SCOPE)",
                "Request(method='PUT', path='/a', query=b'n=1', headers={'x-api-key': <redacted>})",
            ),
            (
                "django.test.RequestFactory().get('/a?n=1', headers=KEY)",
                "WSGIRequest(method='GET', path='/a', query='n=1', headers={",
            ),
            (
                "flask.Request.from_values('/a?n=1', headers=KEY)",
                "Request(method='GET', path='/a', query=b'n=1'",
            ),
            (
                "aiohttp.test_utils.make_mocked_request('GET', '/a', KEY, loop=__import__('asyncio').new_event_loop())",
                "method='GET', path='/a'",
            ),
        ],
    );
}

#[test]
fn a_wrong_column_can_be_fixed_from_the_card() {
    let frame = "{**{f'extra{n}': [n, n] for n in range(40)}, 'unit_price': [1.5, 2.0]}";
    for (library, line) in [
        ("pandas", "sales['price'] * 2"),
        ("pandas", "sales.groupby('price')"),
        ("pandas", "sales[['extra1', 'price']]"),
        ("polars", "sales['price']"),
    ] {
        let program = format!(
            "import {library}\ndef total(sales):\n    return {line}\ntotal({library}.DataFrame({frame}))"
        );
        on(&LIBRARIES[..1], &program, |sandbox, seen| {
            assert_eq!(lookup(seen.only()), "sales price unit_price", "{line}");
            let card = sandbox.gb(&["last"]).stdout;
            for part in [
                "sales = DataFrame, 2 rows × 41 columns\n        extra0  extra1",
                "…11 more",
                "sales has no key 'price'; the nearest of 41: 'unit_price'",
            ] {
                assert!(card.contains(part), "{card}");
            }
        });
    }
}

#[test]
fn a_test_rebuilds_arrays_frames_and_rows_or_says_that_it_cannot() {
    let whole = "np.arange(4.).reshape(2, 2), pd.DataFrame({'a': [1, 2], 'b': ['x', None]}, index=[5, 6]), pl.DataFrame({'a': [1]}), Order(plan='gold'), Item(name='tea'), Form(seats=1, site='http://a.test/')";
    let program = |arguments| {
        format!(
            "import numpy as np, pandas as pd, polars as pl\n{DJANGO}{ALCHEMY}def total(array, frame, other, order, item, form):
    assert array.T[0, 1] == 2 and frame.loc[6, 'a'] == 2 and other['a'].dtype == pl.Int64 and (order.plan, item.name, form.seats) == ('gold', 'tea', 1)
    return {{}}['x']\nif __name__ == '__main__':\n    total({arguments})"
        )
    };
    on(&*LIBRARIES, &program(whole.to_owned()), |sandbox, _| {
        let run = sandbox.gb(&["repro", "--check"]);
        assert!(run.code == Some(0) && run.stdout.contains("DataFrame"), "{run:#?}");
        let gaps = Vec::from_iter(
            run.stdout.lines().filter(|line| line.contains("# FILL IN") && !line.contains("form.site")),
        );
        assert!(gaps.is_empty(), "{gaps:?}");
    });
    on(
        &LIBRARIES[..1],
        &program("np.zeros(50), Order.objects.all(), 0, 0, 0, 0".to_owned()),
        |sandbox, _| {
            let test = sandbox.gb(&["repro"]).stdout;
            for part in [
                "not a reproduction until",
                "array was cut; its length was 50",
                "frame cannot be rebuilt: QuerySet",
            ] {
                assert!(test.contains(part), "{test}");
            }
        },
    );
}
