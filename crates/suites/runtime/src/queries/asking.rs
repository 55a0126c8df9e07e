//! Asking a query in each allowed way.

use fixtures::arguments::declared;
use fixtures::query::{Answer, expect_untouched};
use harness::cl::arg::{Named, Pointer, Spelled};
use harness::cl::sys::*;
use harness::cl::{Host, POISON, trace};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::objects::Object;
use super::table::{Kind, Query, Request, Shape, constant};
use super::value::ValueRules;

/// Room past an answer. It is large, so that a reproducer has enough once an answer has grown.
const SPARE: usize = 4096;

/// More than any answer about a plain object.
const MOST_BYTES: usize = 1 << 24;

/// Its first rule is for the size of the answer, and the others for its value.
pub fn case(kind: &'static Kind, query: &'static Query) -> Case {
    let (family, function) = (format!("{}.query", kind.group), kind.function.name);
    let (name, query_name) = (format!("{family}.{}", kind.word_for(query)), query.name.name);
    let size = Rule {
        id: format!("{name}.size").leak(),
        text: format!(
            "{query_name} is answered, with {}, and nothing else is written.",
            query.shape
        )
        .leak(),
        section: Kind::section(query_name),
        binds: Binds::Always,
        harm: Harm::Detail,
        khronos: query.khronos_of_size,
    };
    let rules = ValueRules::new(&name, query, query.khronos.unwrap_or(kind.khronos));
    let mut case = Case::new(name, size, move |t| check(t, kind, query, &size, &rules))
        .about(format!("Asks {function} for {query_name}, with just enough room and with more."))
        .declared_at(query.source)
        .also(rules.all().chain(query.also.iter().copied()))
        .call(function)
        .family(family)
        .requires(kind.requires.iter().copied().chain(query.requires));
    let asking = kind.asked_by.iter().filter(|by| by.queries.contains(&query.name.value));
    let tests = asking.flat_map(|by| by.tests).chain(query.claims);
    case.khronos.extend(tests.map(|test| test.to_string()));
    case
}

pub fn no_buffer_case(kind: &'static Kind) -> Case {
    let (name, function) =
        (format!("{}.query.{}no_buffer", kind.group, kind.label), kind.function.name);
    let rule = Rule {
        id: name.clone().leak(),
        text: format!("{function} needs neither output, and ignores the size of a NULL buffer.")
            .leak(),
        section: Kind::section(function),
        binds: Binds::Always,
        harm: Harm::ValidProgramFails,
        khronos: Khronos::Not,
    };
    Case::new(name, rule, move |t| without_buffer(t, kind, &rule))
        .about(format!("Asks {function} each query with NULL for param_value."))
        .call(function)
        .family(format!("{}.query", kind.group))
        .requires(kind.requires.iter().copied())
}

/// Unlike `Info::info_size`, this notices a size that is not written.
fn size_of_answer(kind: &Kind, object: &Object, name: Named<cl_uint>) -> Result<Host<usize>> {
    let mut size: Host<usize> = Host::new(1);
    (kind.function.call)(Request { size_ret: size.pointer(), ..object.request(declared(name)) })?;
    Ok(size)
}

fn check(t: &Test<'_>, kind: &Kind, query: &Query, rule: &Rule, rules: &ValueRules) -> Result {
    let (object, name) = (query.make.unwrap_or(kind.make)(t)?, query.name.name);
    if let (Shape::One(bytes), Khronos::Not, [_, ..]) = (query.shape, rule.khronos, query.claims) {
        // Its Khronos tests need the value, whatever is wrong with the size.
        let mut room = Host::of(&vec![0u8; bytes]);
        let request = object.request(declared(query.name));
        (kind.function.call)(Request { size: constant(bytes), value: room.pointer(), ..request })?;
        let answer = Answer { t, name, size: Host::of(&[bytes]), room };
        t.go_on(rules.check(&query.value, &answer, &object))?;
    }
    let size = t.must_accept(rule, || size_of_answer(kind, &object, query.name))?;
    let allowed = match query.shape {
        Shape::One(bytes) | Shape::Opaque(bytes) => Allowed::exactly(bytes),
        Shape::List(_) => Allowed::between(0, MOST_BYTES),
        Shape::Text => Allowed::between(1, MOST_BYTES),
    };
    t.expect(format_args!("the size in bytes of {name}"), &size, allowed)?;
    let (bytes, stated) = (size.values()[0], format!("*(size_t *)({})", size.view().place()));
    if let Shape::List(element) = query.shape {
        let complaint =
            format!("the size in bytes of {name}, {bytes}, must be a multiple of {element}");
        let condition = || format!("{stated} % {element} == 0");
        t.expect_that(complaint, bytes.is_multiple_of(element), condition)?;
    }
    let ask = |size: Spelled<usize>, value: Pointer, size_ret: Spelled<*mut usize>| {
        let request = Request { size, value, size_ret, ..object.request(query.name) };
        t.must_accept(rule, || Ok((kind.function.call)(request)?))
    };
    let judge = |room: Host<u8>, size: Host<usize>| {
        let answer = Answer { t, name, size, room };
        t.check_host_guards(&answer.room)?;
        expect_shape(&answer, query.shape)?;
        rules.check(&query.value, &answer, &object)
    };

    let mut exact = object.room(query, bytes + SPARE);
    ask(Spelled(bytes, stated.clone()), exact.pointer(), Pointer::null().cast_mut())?;
    let past = exact.view().slice(bytes..bytes + SPARE);
    expect_untouched(t, format_args!("the bytes past a buffer that {name} just fits"), past)?;
    judge(exact, size_of_answer(kind, &object, query.name)?)?;

    let (mut long, mut again) = (object.room(query, bytes + SPARE), Host::<usize>::new(1));
    ask(constant(bytes + SPARE), long.pointer(), again.pointer())?;
    expect_same_size(t, name, "with a longer buffer", &size, &again)?;
    judge(long, again)
}

fn expect_shape(a: &Answer<'_>, shape: Shape) -> Result {
    let bytes: &[u8] = a.view().values();
    match shape {
        Shape::One(_) => {
            let is_written = bytes.chunks(4).all(|word| word != [POISON; 4]);
            let rule = format!("be written over the poison {POISON:02x}, but is {bytes:02x?}");
            a.must(rule, is_written)
        }
        Shape::Text => a.is_string(),
        Shape::Opaque(_) | Shape::List(_) => Ok(()),
    }
}

pub fn expect_same_size(
    t: &Test<'_>,
    name: &str,
    how: &str,
    size: &Host<usize>,
    again: &Host<usize>,
) -> Result {
    let complaint = format!(
        "the size in bytes of {name} is {}, but is {} {how}",
        size.values()[0],
        again.values()[0]
    );
    t.expect_that(complaint, size.values() == again.values(), || {
        format!("*(size_t *)({}) == *(size_t *)({})", size.view().place(), again.view().place())
    })
}

/// Runs `body` as a variant for each query that the device answers, with the size of its answer.
/// One that is refused altogether fails a case of its own.
pub fn each_query(
    t: &Test<'_>,
    kind: &Kind,
    body: impl Fn(&Query, &Object, Host<usize>) -> Result,
) -> Result {
    let plain = (kind.make)(t)?;
    for query in kind.queries {
        if !query.is_known(t)? {
            continue;
        }
        t.variant(kind.word_for(query), || {
            let own: Option<Object> = query.make.map(|make| make(t)).transpose()?;
            let object = own.as_ref().unwrap_or(&plain);
            let probe = || size_of_answer(kind, object, query.name);
            match trace::paused(probe).is_ok_and(|size| size.values()[0] <= MOST_BYTES) {
                true => body(query, object, probe()?),
                false => Ok(()),
            }
        })?;
    }
    Ok(())
}

fn without_buffer(t: &Test<'_>, kind: &Kind, rule: &Rule) -> Result {
    let ask = |request: Request| t.must_accept(rule, || Ok((kind.function.call)(request)?));
    each_query(t, kind, |query, object, size| {
        let mut again: Host<usize> = Host::new(1);
        let request = object.request(query.name);
        ask(Request { size: constant(1), size_ret: again.pointer(), ..request.clone() })?;
        expect_same_size(t, query.name.name, "with no buffer of size 1", &size, &again)?;
        ask(request)
    })
}
