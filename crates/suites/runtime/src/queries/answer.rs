//! Asking a query in each allowed way, and the words in which rules judge its answer.

use std::fmt::Display;

use bytemuck::Pod;
use harness::cl::arg::{Named, Spelled};
use harness::cl::sys::*;
use harness::cl::{Host, POISON, View, trace};
use harness::oracle::{Allowed, Scalar};
use harness::{Result, Test};

use super::objects::Object;
use super::table::{Kind, Query, Request, Shape};
use crate::device::check::{self, Handle, declared, null, text_of, untouched};

/// Room past an answer. It is large, so that a reproducer has enough once an answer has grown.
const SPARE: usize = 4096;

/// More than any answer about a plain object.
const MOST_BYTES: usize = 1 << 24;

pub struct Answer<'a> {
    pub t: &'a Test<'a>,
    pub object: &'a Object,
    kind: &'a Kind,
    name: &'static str,
    size: Host<usize>,
    room: Host<u8>,
}

pub fn constant(size: usize) -> Spelled<usize> {
    Spelled(size, size.to_string())
}

pub fn size_of_answer(kind: &Kind, object: &Object, name: Named<cl_uint>) -> Result<Host<usize>> {
    let mut size: Host<usize> = Host::new(1);
    (kind.function.call)(Request { size_ret: size.pointer(), ..object.request(declared(name)) })?;
    Ok(size)
}

pub fn check(t: &Test<'_>, kind: &Kind, query: &Query) -> Result {
    let (object, name) = (query.make.unwrap_or(kind.make)(t)?, query.name.name);
    let size = size_of_answer(kind, &object, query.name)?;
    let allowed = match query.shape {
        Shape::One(bytes) | Shape::Opaque(bytes) => Allowed::exactly(bytes),
        Shape::List(_) => Allowed::between(0, MOST_BYTES),
        Shape::Text => Allowed::between(1, MOST_BYTES),
    };
    t.expect(format_args!("the size of {name}"), &size, allowed)?;
    let (bytes, told) = (size.values()[0], format!("*(size_t *)({})", size.view().place()));
    if let Shape::List(element) = query.shape {
        let rule = format!("the size of {name}, {bytes}, must be a multiple of {element}");
        t.expect_that(rule, bytes.is_multiple_of(element), || format!("{told} % {element} == 0"))?;
    }
    let ask = |given: Spelled<usize>, value: Handle, size_ret: Spelled<*mut usize>| {
        (kind.function.call)(Request { size: given, value, size_ret, ..object.request(query.name) })
    };
    let judge = |room: Host<u8>, size: Host<usize>| {
        let answer = Answer { t, object: &object, kind, name, size, room };
        answer.has_shape(query.shape).and_then(|()| (query.rule)(&answer))
    };

    let mut exact = object.room(query, bytes + SPARE);
    ask(Spelled(bytes, told.clone()), exact.pointer(), null())?;
    let past = exact.view().slice(bytes..bytes + SPARE);
    untouched(t, format_args!("the bytes past a buffer that {name} just fits"), past)?;
    t.check_host_guards(&exact)?;
    judge(exact, size_of_answer(kind, &object, query.name)?)?;

    let (mut long, mut again) = (object.room(query, bytes + SPARE), Host::<usize>::new(1));
    ask(constant(bytes + SPARE), long.pointer(), again.pointer())?;
    expect_same_size(t, name, "with a longer buffer", &size, &again)?;
    t.check_host_guards(&long)?;
    judge(long, again)
}

fn expect_same_size(
    t: &Test<'_>,
    name: &str,
    how: &str,
    size: &Host<usize>,
    again: &Host<usize>,
) -> Result {
    let rule =
        format!("the size of {name} is {}, but {} {how}", size.values()[0], again.values()[0]);
    t.expect_that(rule, size.values() == again.values(), || {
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

/// Without a buffer its size is ignored, and the size of the answer need not be wanted either.
pub fn without_buffer(t: &Test<'_>, kind: &Kind) -> Result {
    each_query(t, kind, |query, object, size| {
        let mut again: Host<usize> = Host::new(1);
        let request = object.request(query.name);
        (kind.function.call)(Request { size: constant(1), size_ret: again.pointer(), ..request })?;
        expect_same_size(t, query.name.name, "with no buffer of size 1", &size, &again)?;
        Ok((kind.function.call)(object.request(query.name))?)
    })
}

impl Answer<'_> {
    pub fn view<T: Pod>(&self) -> View<'_, T> {
        self.room.view().slice(0..self.size.values()[0]).cast()
    }

    pub fn text(&self) -> String {
        text_of(self.view().values())
    }

    pub fn number(&self) -> u64 {
        match self.size.values()[0] {
            4 => self.view::<u32>().values()[0].into(),
            _ => self.view::<u64>().values()[0],
        }
    }

    /// Another answer of the same object.
    pub fn other<T: Pod>(&self, name: Named<cl_uint>) -> Result<Host<T>> {
        let size = size_of_answer(self.kind, self.object, name)?.values()[0].min(MOST_BYTES);
        let mut values: Host<T> = Host::new(size.div_ceil(size_of::<T>()));
        let request = self.object.request(name);
        (self.kind.function.call)(Request {
            size: constant(size),
            value: values.pointer(),
            ..request
        })?;
        Ok(values)
    }

    fn has_shape(&self, shape: Shape) -> Result {
        let bytes: &[u8] = self.view().values();
        match shape {
            Shape::One(_) => {
                let is_written = bytes.chunks(4).all(|word| word != [POISON; 4]);
                self.must(format_args!("be written whole, but is {bytes:02x?}"), is_written)
            }
            Shape::Text => {
                let end = bytes.iter().position(|byte| *byte == 0);
                let rule = format!("have its one NUL in the last of its {} bytes", bytes.len());
                self.must(format_args!("{rule}: {:?}", self.text()), end == Some(bytes.len() - 1))
            }
            Shape::Opaque(_) | Shape::List(_) => Ok(()),
        }
    }

    /// `rule` completes "the answer must".
    pub fn must(&self, rule: impl Display, is_kept: bool) -> Result {
        self.must_beside(rule, is_kept, &[])
    }

    /// For a rule that a change to one of the other answers would also satisfy.
    pub fn must_beside(
        &self,
        rule: impl Display,
        is_kept: bool,
        others: &[View<'_, u8>],
    ) -> Result {
        let answers = [&[self.size.view().cast(), self.view()], others].concat();
        check::judge(self.t, format_args!("{} must {rule}", self.name), is_kept, &answers)
    }

    /// Inclusive ranges of numbers.
    pub fn within(&self, ranges: &[(u64, u64)]) -> Result {
        fn allowed<T: Scalar>(ranges: &[(u64, u64)]) -> Allowed<T> {
            let end = |number: u64| T::with_bits(number.min(T::ALL_BITS));
            let each = ranges.iter().map(|&(least, most)| Allowed::between(end(least), end(most)));
            each.reduce(Allowed::or).expect("a rule allows something")
        }
        match self.size.values()[0] {
            4 => self.t.expect(self.name, self.view::<u32>(), allowed(ranges)),
            _ => self.t.expect(self.name, self.view::<u64>(), allowed(ranges)),
        }
    }

    pub fn among<T: Copy + Into<u64>>(&self, numbers: &[T]) -> Result {
        let ranges: Vec<(u64, u64)> = numbers.iter().map(|n| ((*n).into(), (*n).into())).collect();
        self.within(&ranges)
    }

    pub fn is(&self, number: impl Into<u64>) -> Result {
        self.among(&[number.into()])
    }

    pub fn at_least(&self, least: u64) -> Result {
        self.within(&[(least, u64::MAX)])
    }

    pub fn has_bits(&self, bits: Named<cl_bitfield>) -> Result {
        let rule = format!("hold {}, but is {:#x}", bits.name, self.number());
        self.must(rule, self.number() & bits.value == bits.value)
    }

    /// A handle, or a list of one.
    pub fn points_to(&self, object: &Handle) -> Result {
        self.has_len::<usize>(1)?;
        self.t.expect_pointer(self.name, self.view(), object.clone())
    }

    pub fn has_len<T>(&self, len: usize) -> Result {
        let what = format!("the size of {}", self.name);
        self.t.expect_equal(what, &self.size, &[len * size_of::<T>()])
    }

    pub fn says(&self, text: &str) -> Result {
        self.must(format_args!("be {text:?}, but is {:?}", self.text()), self.text() == text)
    }

    pub fn warn(&self, message: impl Display) {
        self.t.warn(format!("{} {message}", self.name));
    }
}

/// The rule of a query whose shape is all that the specification fixes.
pub fn any(_: &Answer<'_>) -> Result {
    Ok(())
}

pub fn boolean(a: &Answer<'_>) -> Result {
    a.among(&[CL_FALSE, CL_TRUE])
}

pub fn zero(a: &Answer<'_>) -> Result {
    a.is(0u64)
}

pub fn empty(a: &Answer<'_>) -> Result {
    a.has_len::<u8>(0)
}

/// A reference count, to which a driver may add references of its own.
pub fn counted(a: &Answer<'_>) -> Result {
    a.at_least(1)
}
