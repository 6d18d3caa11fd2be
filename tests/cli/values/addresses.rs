use super::*;
use crate::tools::servers::{Recorder, reply};

#[test]
fn a_value_in_an_address_cannot_change_where_it_goes() {
    let (desk, server) = (Desk::new(), Recorder::start(|_, _| reply("200 OK", "")));
    desk.connect("shop", &format!("http --url {}/v1 --get-is-read", server.url));
    let values = json!({ "order": "#1/2?x=%", "name": "A & B+C", "dots": "..", "none": "", "path": "/orders/7", "two": "a/b" });
    let cases = [
        ("/orders/{{ IT.order }}/x", Ok("/v1/orders/%231%2F2%3Fx%3D%25/x")),
        ("/find?name={{ IT.name }}&note={{ IT.none | safe }}", Ok("/v1/find?name=A%20%26%20B%2BC&note=")),
        ("{{ '/orders/' ~ IT.two }}", Ok("/v1/orders/a%2Fb")),
        ("{{ '/orders/' + IT.two + '/x' }}", Ok("/v1/orders/a%2Fb/x")),
        ("{{ '/orders/%s' | format(IT.two) }}", Ok("/v1/orders/a%2Fb")),
        ("{% if IT.two %}/orders/{{ IT.two | urlencode }}{% endif %}", Ok("/v1/orders/a%2Fb")),
        ("/find?{{ {'q': IT.name} | urlencode }}", Ok("/v1/find?q=A%20%26%20B%2BC")),
        ("{{ IT.path }}/lines", Ok("/v1/orders/7/lines")),
        ("/files/{{ IT.two | safe }}", Ok("/v1/files/a/b")),
        ("/orders/{{ IT.dots }}/x", Err("somewhere else")),
        ("/orders/{{ IT.none }}", Err("is blank")),
        ("/orders?customer={{ IT.none }}", Err("is blank")),
        ("/orders?ids={{ [1, 2] }}", Err("is a list")),
        ("{{ IT.two }}", Err("one value or several parts")),
        ("http://{{ IT.two }}.localhost/", Err("server’s name")),
    ];
    for (url, expected) in cases {
        let steps = [
            named("reply", "data.value", json!({ "value": values })),
            step("http.request", json!({ "connection": "shop", "url": in_full(url) })),
        ];
        let before = server.received().len();
        let done = desk.perform(&steps, i32::from(expected.is_err()));
        let sent: Vec<String> =
            server.received()[before..].iter().map(|it| it.target.replacen("GET ", "", 1)).collect();
        assert_eq!(sent, Vec::from_iter(expected.ok()), "{url}");
        expected.err().into_iter().for_each(|words| assert_says(&done[1]["failure"]["message"], words));
    }
}

#[test]
fn a_value_in_a_body_that_is_written_as_text_cannot_add_to_it() {
    let (desk, server) = (Desk::new(), Recorder::start(|_, _| reply("200 OK", "")));
    let bodies = [
        ("application/x-www-form-urlencoded", "name={{ inputs.v }}&z=1", "name=A%20%26%20%22B%22%3C&z=1"),
        (
            "application/json",
            r#"{"a": "\"{{ inputs.v }}", "n": {{ 1.50 }} }"#,
            r#"{"a": "\"A & \"B\"<", "n": 1.50 }"#,
        ),
        ("text/xml", "<a>{{ inputs.v }}</a>", "<a>A &amp; &quot;B&quot;&lt;</a>"),
        ("text/plain", "To {{ inputs.v }}", r#"To A & "B"<"#),
    ];
    let post = |(kind, body, _)| {
        let headers = json!({ "Content-Type": kind });
        step("http.request", json!({ "method": "POST", "url": server.url, "headers": headers, "body": body }))
    };
    let inputs = "---\ninputs:\n  v: { type: text, default: 'A & \"B\"<' }\n---\n";
    desk.run(&desk.approved(&(inputs.to_owned() + &plan(&bodies.map(post)))), 0);
    let sent: Vec<String> = server.received().into_iter().map(|it| it.body).collect();
    assert_eq!(sent, bodies.map(|(.., sent)| sent));
}

#[test]
fn what_is_signed_is_the_address_that_is_sent() {
    let (desk, server) = (Desk::new(), Recorder::start(|_, _| reply("200 OK", "")));
    desk.connect("shop", &format!("http --url {}", server.url));
    let delete =
        |url: &str| step("http.request", json!({ "connection": "shop", "method": "DELETE", "url": url }));
    let steps = [
        delete("/orders/{{ inputs.order }}"),
        format!("for_each: ['#1001']\n{}", delete("/orders/{{ item }}")),
    ];
    let plan = desk
        .import(&format!("---\ninputs:\n  order: {{ type: text, default: '#7' }}\n---\n{}", plan(&steps)));
    assert!(desk.text(&["plan", "show", &plan]).contains("/orders/%237"));
    desk.approve(&plan, &[]);
    let run = desk.run(&plan, 4);
    assert!(desk.text(&["batch", &run]).contains("/orders/%231001"));
    desk.sign_and_resume(&run, 0);
    let sent: Vec<String> = server.received().iter().map(|it| it.target.clone()).collect();
    // Approving first sees whether the service answers.
    assert_eq!(sent, ["GET /", "DELETE /orders/%237", "DELETE /orders/%231001"]);
}
