//! Lists are read whole, or the step fails.

use super::*;

/// A connection `shop`, under `/v1`, that answers these paths with these header lines and bodies, and no others.
fn shop(desk: &Desk, pages: Vec<(&'static str, &'static str, Value)>) -> Recorder {
    let server = Recorder::start(move |request, _| {
        match pages.iter().find(|(path, ..)| request.target == format!("GET /v1{path}")) {
            Some((_, head, body)) => reply(&format!("200 OK{head}"), body),
            None => reply("404 No", ""),
        }
    });
    desk.connect("shop", &format!("http --url {}/v1 --get-is-read", server.url));
    server
}

fn get(url: &str) -> Value {
    json!({ "connection": "shop", "url": url })
}

#[test]
fn every_usual_way_of_paging_gives_the_whole_list() {
    let desk = Desk::new();
    let (ab, c) = (json!([{ "id": "a" }, { "id": "b" }]), json!([{ "id": "c" }]));
    let link = "\r\nLink: </v1/r?x=1,2>; rel=\"last\", <r?page=2>; rel=\"next\"";
    let cases = [
        ("", link, ab.clone(), "/r?page=2", c.clone()),
        ("", "\r\nX-Next-Page: 2", ab.clone(), "/r?q=1&page=2", c.clone()),
        (
            "/data",
            "",
            json!({ "data": ab, "has_more": true }),
            "/r?q=1&starting_after=b",
            json!({ "data": c, "has_more": false }),
        ),
        (
            "/results",
            "",
            json!({ "count": 3, "next": "?p=2", "results": ab }),
            "/r?p=2",
            json!({ "count": 3, "next": null, "results": c }),
        ),
        (
            "/value",
            "",
            json!({ "value": ab, "@odata.nextLink": "/v1/r?$skiptoken=x" }),
            "/r?$skiptoken=x",
            json!({ "value": c }),
        ),
        (
            "/files",
            "",
            json!({ "files": ab, "nextPageToken": "t+1" }),
            "/r?q=1&pageToken=t%2B1",
            json!({ "files": c }),
        ),
        (
            "/files",
            "",
            json!({ "nextPageToken": "t" }),
            "/r?q=1&pageToken=t",
            json!({ "files": [{ "id": "a" }, { "id": "b" }, { "id": "c" }] }),
        ),
        (
            "/members",
            "",
            json!({ "ok": true, "members": ab, "response_metadata": { "next_cursor": "n" } }),
            "/r?q=1&cursor=n",
            json!({ "ok": true, "members": c, "response_metadata": { "next_cursor": "" } }),
        ),
        (
            "/data",
            "",
            json!({ "page": 1, "total_pages": 2, "data": ab }),
            "/r?q=1&page=2",
            json!({ "page": 2, "total_pages": 2, "data": c }),
        ),
        (
            "/content",
            "",
            json!({ "number": 0, "totalPages": 2, "content": ab }),
            "/r?q=1&page=1",
            json!({ "number": 1, "totalPages": 2, "content": c }),
        ),
        (
            "/issues",
            "",
            json!({ "startAt": 0, "total": 3, "issues": ab }),
            "/r?q=1&startAt=2",
            json!({ "startAt": 2, "total": 3, "issues": c }),
        ),
        (
            "/records",
            "",
            json!({ "records": ab, "offset": "itr/rec" }),
            "/r?q=1&offset=itr%2Frec",
            json!({ "records": c }),
        ),
        (
            "/payments",
            "",
            json!({ "payments": ab, "cursor": "k" }),
            "/r?q=1&cursor=k",
            json!({ "payments": c }),
        ),
        (
            "/_embedded/refunds",
            "",
            json!({ "count": 2, "_embedded": { "refunds": ab }, "_links": { "next": { "href": "/v1/r?from=c" } } }),
            "/r?from=c",
            json!({ "count": 1, "_embedded": { "refunds": c }, "_links": { "next": null } }),
        ),
        (
            "/items",
            "",
            json!({ "items": ab, "links": [{ "rel": "next", "href": "/v1/r/2" }] }),
            "/r/2",
            json!({ "items": c, "links": [] }),
        ),
        (
            "/data/rows",
            "",
            json!({ "data": { "rows": ab, "pagination": { "current_page": 1, "last_page": 2 } } }),
            "/r?q=1&page=2",
            json!({ "data": { "rows": [{ "id": "b" }, { "id": "c" }], "pagination": { "current_page": 2, "last_page": 2 } } }),
        ),
        (
            "/values",
            "",
            json!({ "values": ab, "isLastPage": false, "nextPageStart": 2 }),
            "/r?q=1&start=2",
            json!({ "values": c, "isLastPage": true }),
        ),
        (
            "/sales",
            "",
            json!({ "accounts": [1, 2, 3], "sales": ab, "offset": 0, "total_sales": 3 }),
            "/r?q=1&offset=2",
            json!({ "accounts": [1, 2, 3], "sales": c, "offset": 2, "total_sales": 3 }),
        ),
    ];
    for (list, head, first, next, second) in cases {
        let about = format!("{head} {first}");
        shop(&desk, vec![("/r?q=1", head, first), (next, "", second)]);
        let output = desk.output("http.request", get("/r?q=1"));
        assert_eq!(
            output["json"].pointer(list),
            Some(&json!([{ "id": "a" }, { "id": "b" }, { "id": "c" }])),
            "{about}"
        );
        assert_eq!(output["pages"], 2, "{about}");
        assert_eq!(serde_json::from_str::<Value>(output["text"].as_str().unwrap()).unwrap(), output["json"]);
    }
}

#[test]
fn an_ordinary_reply_is_not_taken_for_a_page() {
    let desk = Desk::new();
    for body in [
        json!({ "id": 7, "lines": [{ "sku": "a" }], "total": 150, "next": "/v1/orders/8", "page": 1, "pages": 3 }),
        json!({ "lines": [{ "price": 100 }, { "price": 50 }], "total": 150 }),
        json!({ "data": [1, 2], "total": 2, "has_more": false, "next_cursor": "keep-for-later" }),
        json!({ "title": "Contract", "pages": 12, "signers": ["ana"] }),
        json!({ "plan": "gold", "next": "2027-01-31", "items": [1, 2] }),
        json!({ "fees": [{ "amount": 10 }, { "amount": 20 }], "total_fees": 30 }),
        json!({ "items": [1], "nextSyncToken": "later", "LastEvaluatedKey": null }),
    ] {
        let server = shop(&desk, vec![("/r", "", body.clone())]);
        assert_eq!(desk.output("http.request", get("/r"))["json"], body);
        assert_eq!(server.received().len(), 1);
    }
}

#[test]
fn what_cannot_be_read_to_its_end_fails_unless_one_page_is_meant() {
    let (desk, other) = (Desk::new(), Recorder::start(|_, _| reply("200 OK", "[]")));
    let stuck = json!({ "data": [{ "id": 1 }], "has_more": true });
    for (first, why) in [
        (json!({ "data": [1], "has_more": true }), "does not say how"),
        (json!({ "data": [1], "total_count": 9 }), "does not say how"),
        (json!({ "accounts": [1], "transactions": [1, 2], "total_transactions": 5 }), "does not say how"),
        (json!({ "Items": [1], "Count": 1, "LastEvaluatedKey": { "id": 2 } }), "does not say how"),
        (json!({ "values": [1], "isLastPage": false }), "does not say how"),
        (json!({ "data": [1], "next": other.url }), "may not go"),
        (json!({ "data": [1], "next": "/admin?page=2" }), "may not go"),
        (json!({ "data": [1], "next": "/v1/r" }), "circle"),
        (json!({ "data": [1], "next": "/v1/gone" }), "Page 2 of the list could not be read"),
        (stuck.clone(), "same page again"),
        (
            json!({ "id": "in_1", "lines": { "data": [1], "has_more": true } }),
            "“lines” inside the reply is cut short",
        ),
    ] {
        shop(&desk, vec![("/r", "", first.clone()), ("/r?starting_after=1", "", stuck.clone())]);
        assert_says(&desk.refusal("http.request", get("/r")), why);
        let one = json!({ "connection": "shop", "url": "/r", "pages": "first" });
        assert_eq!(desk.output("http.request", one)["json"], first);
    }
    assert_eq!(other.received().len(), 0);
}

#[test]
fn a_position_in_a_header_shows_that_there_is_more() {
    let desk = Desk::new();
    shop(&desk, vec![("/r", "\r\nx-ms-continuation: abc", json!({ "Documents": [1] }))]);
    assert_says(&desk.refusal("http.request", get("/r")), "only part of a longer list");
}

#[test]
fn a_list_that_breaks_off_fails() {
    let desk = Desk::new();
    let numbered = json!({ "items": [1, 2], "page": 1, "total_pages": 2 });
    let linked = json!({ "items": [1, 2], "next": "?page=2" });
    let counted = json!({ "items": [1, 2], "page": 1, "total": 5 });
    for (first, second, why) in [
        (&numbered, json!({ "status": "error", "message": "rate limited", "items": [] }), "rate limited"),
        (&linked, json!({ "message": "Slow down" }), "Slow down"),
        (&numbered, json!({ "items": [] }), "1 page that the service announced never came"),
        (&counted, json!({ "items": [], "page": 2, "total": 5 }), "3 items that the service announced"),
        (&counted, json!({ "items": [], "total": 0 }), "3 items that the service announced"),
        (&linked, json!({ "items": [3], "next": null, "total_count": 4 }), "1 item that the service"),
    ] {
        shop(&desk, vec![("/r", "", first.clone()), ("/r?page=2", "", second)]);
        assert_says(&desk.refusal("http.request", get("/r")), why);
    }
    shop(&desk, vec![("/r", "", linked), ("/r?page=2", "", json!({ "items": [] }))]);
    assert_eq!(desk.output("http.request", get("/r"))["json"]["items"], json!([1, 2]));
}

#[test]
fn a_step_that_names_a_page_says_whether_to_read_on() {
    let desk = Desk::new();
    let page = |number| json!({ "page": number, "total_pages": 3, "data": [number] });
    shop(&desk, vec![("/r?page=2", "", page(2)), ("/r?page=3", "", page(3))]);
    assert_says(&desk.refusal("http.request", get("/r?page=2")), "asks for a certain page");
    let on = json!({ "connection": "shop", "url": "/r?page=2", "pages": "all" });
    assert_eq!(desk.output("http.request", on)["json"]["data"], json!([2, 3]));
}

#[test]
fn an_endless_list_stops_at_the_cap() {
    let desk = Desk::new();
    let server =
        Recorder::start(|_, before| reply("200 OK", json!({ "data": [{ "id": before }], "has_more": true })));
    let endless = format!("{}\ntimeout: 10m", step("http.request", json!({ "url": server.url })));
    assert_says(&desk.perform(&[endless], 1)[0]["failure"]["message"], "more than 1000 pages");
    assert_eq!(server.received().len(), 1000);
}

#[test]
fn a_page_is_asked_for_again_when_the_service_says_to_wait() {
    let desk = Desk::new();
    let server = Recorder::start(|_, before| match before {
        0 => reply("200 OK\r\nLink: <?page=2>; rel=next", "[1]"),
        1 => reply("429 Slow\r\nRetry-After: 0", ""),
        _ => reply("200 OK", "[2]"),
    });
    desk.connect_with_secret("shop", &format!("http --url {} --get-is-read", server.url));
    assert_eq!(desk.output("http.request", get("/r"))["json"], json!([1, 2]));
    assert_eq!(server.received()[2].headers["authorization"], format!("Bearer {SECRET}"));
}

#[test]
fn a_graphql_query_is_read_on_and_no_other_post_is_sent_twice() {
    let desk = Desk::new();
    let server = Recorder::start(|request, _| {
        let is_first = !request.body.contains("\"from\":\"c1\"");
        let orders = json!({ "nodes": [if is_first { 1 } else { 2 }], "pageInfo": { "hasNextPage": is_first, "endCursor": "c1" } });
        reply("200 OK", json!({ "data": { "shop": { "id": 1, "orders": orders } } }))
    });
    let ask = |body: Value| json!({ "method": "POST", "url": server.url, "body": body });
    let query = "query($from: String) { shop { id orders(first: 1, after: $from) { nodes pageInfo { hasNextPage endCursor } } } }";
    let output = desk.output("http.request", ask(json!({ "query": query })));
    assert_eq!(output["json"]["data"]["shop"]["orders"]["nodes"], json!([1, 2]));
    assert_says(
        &desk.refusal("http.request", ask(json!({ "query": "{ shop { orders } }" }))),
        "takes no position",
    );

    let search = Recorder::start(|_, _| reply("200 OK", json!({ "results": [1], "next_cursor": "n" })));
    assert_says(&desk.perform(&[post(&search.url)], 1)[0]["failure"]["message"], "never sent again");
    assert_eq!(search.received().len(), 1);
}
