//! Tells the forms of a built-in apart by their number of arguments. A macro cannot, as OpenCL C has
//! no variadic ones before 3.0.

pub fn form_name(builtin: &str, arguments: usize) -> String {
    format!("{builtin}_of_{arguments}")
}

/// Gives the form's name to each call with so many `arguments`, of `builtin` or of a macro that is
/// defined as just that.
pub fn rename(text: &str, builtin: &str, arguments: usize) -> String {
    let mut names: Vec<&str> = vec![builtin];
    let (mut renamed, mut at) = (String::new(), 0);
    for line in text.split_inclusive('\n') {
        match line.split_whitespace().collect::<Vec<&str>>()[..] {
            ["#define", alias, meaning] if meaning == builtin => names.push(alias),
            ["#undef", alias] if alias != builtin => names.retain(|name| *name != alias),
            _ => {}
        }
        for piece in line.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
            at += piece.len();
            let is_call = piece.strip_suffix('(').is_some_and(|name| names.contains(&name));
            if is_call && count_arguments(&text[at..]) == arguments {
                renamed += &(form_name(builtin, arguments) + "(");
            } else {
                renamed += piece;
            }
        }
    }
    renamed
}

/// `rest` follows the opening parenthesis of a call.
fn count_arguments(rest: &str) -> usize {
    let (mut count, mut depth, mut quote) = (1, 0, None);
    let mut characters = rest.chars();
    while let Some(character) = characters.next() {
        match (quote, character) {
            (Some(_), '\\') => _ = characters.next(),
            (Some(open), _) if character == open => quote = None,
            (None, '"' | '\'') => quote = Some(character),
            (None, '(') => depth += 1,
            (None, ')') if depth == 0 => break,
            (None, ')') => depth -= 1,
            (None, ',') if depth == 0 => count += 1,
            _ => {}
        }
    }
    count
}

#[cfg(test)]
mod tests {
    use super::rename;

    #[test]
    fn only_calls_with_so_many_arguments_are_renamed() {
        let text = r#"f("\",)", f(a, (b, c), ',')); if(a, b); f(f(a, b));"#;
        let renamed = r#"f_of_2("\",)", f(a, (b, c), ',')); if(a, b); f(f_of_2(a, b));"#;
        assert_eq!(rename(text, "f", 2), renamed);
    }

    #[test]
    fn an_alias_counts_while_it_is_defined() {
        let text = "#define G f\nG(a);\n#undef G\nG(a);";
        assert_eq!(rename(text, "f", 1), "#define G f\nf_of_1(a);\n#undef G\nG(a);");
    }
}
