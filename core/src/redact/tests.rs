use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn redacted(text: &str, genre: Genre) -> String {
    let mut redactor = Redactor::new(Names::default());
    let mut text = text.to_owned();
    redactor.learn(&text, genre);
    redactor.scrub(&mut text, genre, |_| false);
    text
}

/// In each case the secret stands between « and ».
fn check(genre: Genre, cases: &[&str]) {
    let mut faults = String::new();
    for case in cases {
        let expected: String = case
            .split(['«', '»'])
            .enumerate()
            .map(|(at, it)| if at % 2 == 1 { REDACTED } else { it })
            .collect();
        let found = redacted(&case.replace(['«', '»'], ""), genre);
        if found != expected {
            faults += &format!("{case:?}\n{found:?}\n\n");
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn only_the_secret_part_of_prose_goes() {
    check(
        Genre::Data,
        &[
            "postgres://app:«s3cr/et@x»@db.example.com/shop?user=a@b",
            "redis://:«hunter2»@cache:6379/0",
            "https://example.com/a?user=bob&api_key=«abc123»&page=2",
            "https://example.com/a?sig=«abc123»#top",
            r#"{"user": "bob", "password": "«a \"b\" c»", "pin_code": «4821», "n": 1}"#,
            r#"body={\"token\":\"«abc123»\"}"#,
            "host=db password=«hunter2» dbname=shop",
            "Server=db;Pwd=«hunter2»;Database=shop",
            "Authorization: «Basic dXNlcjpwYXNz»\nAccept: */*",
            "got Bearer «abc123.def» from the client",
            "-----BEGIN RSA PRIVATE KEY-----«\nMIIB\n»-----END RSA PRIVATE KEY-----",
            "bad «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln».",
            "<user>bob</user><password>«hunter2»</password>",
            "curl -u bob:«hunter2» --user 1000:1000",
            "root:«hunter2»@tcp(db:3306)/shop",
            "deploy --token «abc123» --verbose",
            "Command '['login', '--password', '«hunter2»']' failed",
            "password: «hunter2», so «hunter2» it is",
        ],
    );
    // Assembled here, so that no scanner takes this file for a leak.
    let key = format!("using «{}_{}»", "ghp", "A1b2".repeat(9));
    check(Genre::Data, &[&key]);
}

#[test]
fn a_name_condemns_its_value_in_every_notation() {
    check(
        Genre::Data,
        &[
            r#"{"api_keys": ["«one»", "«two»"], "page": ["a"]}"#,
            r#"{"credentials": {"user": "bob", "phrase": "«a b»", "n": [«123456»]}, "n": "x"}"#,
            r#"[{"Name": "db_password", "Type": "x", "Value": "«v1»"}, {"Name": "host", "Value": "db"}]"#,
            r#"[{"Value": "db", "Name": "host"}, {"Value": "«v1»", "Name": "/prod/db/password"}]"#,
            r#"[{"name": "password"}, {"name": "host", "value": "db"}]"#,
            r#"{"loc": ["body", "password"], "msg": "too short", "input": "«v1»"}"#,
            r#"{\"key\": \"API_TOKEN\", \"value\": \"«v1»\"}"#,
            r#"["Host", "db", "X-Api-Key", "«sunshine»", "Cookie", "«a=b»"]"#,
            "[(b'X-Api-Key', b'x-api-key', b'«v1»'), (b'Accept', b'accept', b'json')]",
            "Header(name='Authorization', value='«Token v1»')",
            "env:\n- name: DB_PASSWORD\n  value: «correct horse»\n- name: HOST\n  value: db\n",
            "db:\n  password: «correct horse, battery» # old\n  host: db\n",
            "api_keys:\n  - «one»\n  - '«two»'\nhosts:\n  - db\n",
            "private_key: |\n  «abc»\n  «def»\nhost: db",
            "credentials:\n  user: bob\n  phrase: «a b»\nport: 5",
            "api_keys: [«abc123», «def456»]",
            "HOST=db\nEMAIL_PASS=«correct horse»\nVENDOR_KEY=«k9-abc»\nSORT_KEY=name",
            "Server=db;Password=«correct horse»;User Id=bob",
            "Driver={ODBC};PWD={«a b;c»};UID=bob",
            "host=db password=«correct horse» dbname=shop",
            "password=«!x9=k»",
            r#"<add key="ApiKey" value="«v1»"/><add key="Host" value="db"/>"#,
            r#"<add value="«v1»" key="ApiKey"/>"#,
            r#"<entry key="db.password">«v1»</entry><entry key="host">db</entry>"#,
            "<property><name>fs.secret.key</name><value>«v1»</value></property>",
            "<key>Password</key>\n<string>«v1»</string>",
            r#"<wsse:Password Type="Text"><![CDATA[«a<b»]]></wsse:Password>"#,
            "<credentials><user>bob</user><phrase>«a b»</phrase></credentials>",
            "--b\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\n«a b»\r\n--b\r\nContent-Disposition: form-data; name=\"user\"\r\n\r\nbob\r\n--b--",
            "user%5Bname%5D=bob&user%5Bpassword%5D=«v1»&n=1",
            "next=%2Fa%3Ftoken%3D«v1»%26page%3D2",
            "ParameterKey=DbPassword,ParameterValue=«v1»",
            r"b'GET / HTTP/1.1\r\nX-Api-Key: «v1»\r\nCookie: «a=b; c=d»\r\nHost: db'",
            "user,password,plan\nbob,«sunshine»,team\nann,\"«a,b»\",free\n",
            "INSERT INTO users (name, password) VALUES ('bob', '«v1»'), ('ann', '«v2»')",
            "[SQL: UPDATE users SET name=?, password=? WHERE id = ?]\n[parameters: ('bob', '«v1»', 3)]",
            "CREATE USER bob IDENTIFIED BY '«v1»'",
            "1 validation error for Login\npassword\n  Too short [type=x, input_value='«v1»', input_type=str]\nage\n  No [input_value='x', input_type=str]",
            "user\n  Field required [type=missing, input_value={'host': 'db.example.com'...ord': '«v1»'}, input_type=dict]",
            "Field error in object 'login' on field 'password': rejected value [«v1»]; codes []",
            "DETAIL:  Key (api_key)=(«v1») already exists.",
        ],
    );
}

#[test]
fn commands_and_addresses_lose_their_secrets() {
    check(
        Genre::Data,
        &[
            "/usr/bin/mysql -uroot -p«v1» -P3306 shop",
            "mysqldump -p'«a b»' shop",
            "mysql -p shop; mkdir -p build; tar -pxf a; docker run -p 80:80 -u 1000:1000",
            "sshpass -p «v1» ssh -p 22 db",
            "redis-cli -h cache -a «v1» ping",
            "docker login -u bob -p «v1»",
            "Command '['curl', '-u', 'bob:«a b»', '-s']' failed",
            "PGPASSWORD=«v1» psql -h db --dbname=shop",
            "java -Dspring.datasource.password=«v1» -jar app.jar",
            "sqlplus scott/«tiger»",
            "machine example.com\n  login bob\n  password «sunshine»\n",
            "UPDATE users SET `name` = 'bob', `password` = '«v1»'",
            "jdbc:oracle:thin:scott/«tiger»@//db:1521/shop",
            "jdbc:sqlserver://db:1433;user=bob@corp;password=«v1»",
            "ParseResult(netloc='app:«v1»@db:5432', path='/shop')",
            "postgres://app:«correct horse»@db/shop",
            "to=postgres%3A%2F%2Fapp%3A«v1»%40db",
            "https://hooks.slack.com/services/«T000/B000/abcdefghijklmnop»",
            "https://chat.example.com/hooks/«x8k2m9q4w7r1t5y3z6v0b2n4c8»",
            "https://api.telegram.org/bot123456789:«AAH4kq9ZxW2mT7vB1nC5dR8sY3eU6iO0pLf»/getMe",
            "paid with «4111 1111 1111 1111», «378282246310005» and «5555-5555-5555-4444».",
        ],
    );
}

#[test]
fn harmless_prose_stays() {
    check(
        Genre::Data,
        &[
            "Forgot your password?",
            "author=bob tokenizer_name=bert token_count=3 max_tokens=4096",
            "unexpected token: comma",
            "http://localhost:8080/users/@bob",
            "ssh://git@example.com/shop.git",
            "the bearer of bad news; Basic usage",
            "app/auth.py:12 session.js:4000",
            "password=None",
            "sk-learn-compatible-estimator",
            "password: must be longer than 8; token: expired",
            r#"session={"page": "checkout", "country": "Germany"}"#,
            r#"["username", "password", "email"] ["Authorization", "Content-Type"] ("password", "created_at")"#,
            "usage: login <user> <password>",
            "use --token to log in, or --password-stdin < file",
            "mailto:bob@example.com git@example.com:shop.git redis:7@sha256:abc npm:left-pad@1.3.0",
            "4111111111111112 1700000000000000 0.4111111111111111 2024-02-29",
            "ASIA_PACIFIC_SOUTH_EAST_2 hf_hub_download_with_retry task-7c1e9b2a4d6f8e0a1c3b5d7f disk_test_results_2024",
            "da39a3ee5e6b4b0d3255bfef95601890afd80709 3f2a9c1e-77b0-4c1d-9e55-0a1b2c3d4e5f",
            "https://example.com/api/webhooks/stripe http://localhost:8080 failed for bob@example.com",
            "cache_key=user:42:profile idempotency_key=9f8e7d6c5b4a3210 key=colour",
        ],
    );
}

#[test]
fn source_loses_its_literals_and_keeps_its_expressions() {
    check(
        Genre::Code,
        &[
            r#"connect(user="bob", password="«hunter2»")"#,
            r#"self.api_key: str = '«abc123»'"#,
            r#"config["secret"] = b"«abc123»""#,
            r#"headers = [("X-Api-Key", "«abc123»")]"#,
            r#"os.environ.get("DB_PASSWORD", "«hunter2»")"#,
            r#"dsn = "host=db password=«hunter2»""#,
            r#"if password == "«hunter2»":"#,
            "connect(password=password, token=load())",
            r#"{"password": password, "token": self.token}"#,
            r#"url = f"postgres://app:{password}@db/shop?token={token}""#,
            r#"fields = ["user", "password", "email"]"#,
            r#"password = input("Password: ")"#,
            r#"get(url, auth=("«bob»", "«hunter2»"))"#,
            r#"credentials = {"user": user, "phrase": os.environ["PHRASE"]}"#,
            r#"run(["mysql", "-p«hunter2»", "--token", token, f"-p{password}"])"#,
            r#"key = SORT_KEY = "name"; read("token", "utf8")"#,
            "if token:\n    return checkout(session)",
        ],
    );
}

/// What the scanners look for, and letters of each width. A `¦` stands between two.
const PIECES: &str = "password¦token¦session¦Bearer ¦://¦@¦--secret¦-u ¦@tcp(¦<¦>¦</¦/>¦-----BEGIN ¦-----END ¦\
    PRIVATE KEY¦-----¦\\¦\"¦'¦=¦:¦ ¦,¦\n¦\r¦\t¦name¦value¦key¦input_value=¦...¦mysql ¦-p¦sqlplus ¦/¦hook¦oracle:¦%¦\
    %3D¦%22¦%3A%2F%2F¦%3A¦%40¦&¦;¦- ¦|¦#¦form-data; ¦<![CDATA[¦]]>¦[parameters: ¦) VALUES ¦(¦)¦[¦]¦{¦}¦4111¦eyJ¦\
    ghp_A1b2A1b2A1b2A1b2A1b2¦<password>¦</password>¦\"password\"¦name=¦password=¦password: ¦Key (¦)=(¦': ¦a¦b¦n¦7¦.¦é¦€¦😀";

proptest! {
    #![proptest_config(ProptestConfig {
        cases: ProptestConfig::default().cases.max(2000),
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn any_text_is_scanned_without_a_panic(
        pieces in prop::collection::vec(prop::sample::select(Vec::from_iter(PIECES.split('¦'))), 0..24),
    ) {
        let text = pieces.concat();
        redacted(&text, Genre::Data);
        prop_assert_eq!(redacted(&text, Genre::Code).matches('\n').count(), text.matches('\n').count());
    }

    #[test]
    fn a_known_secret_is_gone_from_any_text(secret in "[0-9ñ€][!-~ñ€]{5,40}", before in "\\PC{0,20}", after in "\\PC{0,20}") {
        let mut redactor = Redactor::new(Names::default());
        redactor.echoes.add(&secret, false);
        let mut text = format!("{before}{secret}{after}{secret}");
        redactor.scrub(&mut text, Genre::Data, |_| false);
        prop_assert!(!text.contains(&secret), "{}", text);
    }
}
