//! Puts a closure in front of a function of a table.

/// `intercept!(table.clFlush, |next, queue| next(queue))`. The body is an `unsafe` block: it may
/// rely on what the specification demands of the caller. Each use may run only once in a process.
#[macro_export]
macro_rules! intercept {
    ($table:ident.$function:ident, |$next:ident, $($arg:ident),*| $body:expr) => {{
        // Each argument's name also serves as the name of its type.
        #[allow(non_camel_case_types, clippy::type_complexity)]
        fn install<R: 'static, $($arg: 'static),*>(
            slot: &mut Option<unsafe extern "system" fn($($arg),*) -> R>,
            hook: impl Fn(unsafe extern "system" fn($($arg),*) -> R, $($arg),*) -> R + Send + Sync + 'static,
        ) {
            static HOOK: std::sync::OnceLock<Box<dyn std::any::Any + Send + Sync>> = std::sync::OnceLock::new();

            unsafe extern "system" fn enter<R: 'static, $($arg: 'static),*>($($arg: $arg),*) -> R {
                let hook: Option<&Box<dyn Fn($($arg),*) -> R + Send + Sync>> = HOOK.get().and_then(|hook| hook.downcast_ref());
                hook.expect("the hook is set before this function is handed out")($($arg),*)
            }

            let next = slot.expect(concat!("the driver has ", stringify!($function)));
            let bound: Box<dyn Fn($($arg),*) -> R + Send + Sync> = Box::new(move |$($arg),*| hook(next, $($arg),*));
            assert!(HOOK.set(Box::new(bound)).is_ok(), "two faults use one hook of {}", stringify!($function));
            *slot = Some(enter);
        }

        #[allow(unused_unsafe, unused_variables)]
        // SAFETY: see above.
        install(&mut $table.$function, move |$next, $($arg),*| unsafe { $body });
    }};
}
pub use intercept;
