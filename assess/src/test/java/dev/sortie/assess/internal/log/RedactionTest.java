package dev.sortie.assess.internal.log;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedactionTest {
  private final Redaction redaction =
      new Redaction(
          Map.of(
              "spark.redaction.regex", "(?i)pin", "spark.sql.redaction.string.regex", "\\d{16}"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          OPTIONS (user 'me', PASSWORD 'a b') x     | OPTIONS (user 'me', PASSWORD #) x
          jdbc:x://h/db?user=me&password=abc&ssl=1  | jdbc:x://h/db?user=me&password=#&ssl=1
          map('fs.s3a.access.key', 'abc', 'a', 'b') | map('fs.s3a.access.key', #, 'a', 'b')
          {"apiToken": "abc", "PIN": 12 }           | {"apiToken": #, "PIN": # }
          s3a://me:abc@bucket/path                  | s3a://#@bucket/path
          map('password','it''s') x                 | map('password',#) x
          OPTIONS (url 'jdbc:oracle:me/abc@h')      | OPTIONS (url #)
          iban = 1234567812345678                   | iban = #
          SELECT token, secret FROM t ORDER BY token DESC | SELECT token, secret FROM t ORDER BY token DESC
          """)
  void hidesSecretsAndNothingElse(String text, String shown) {
    assertEquals(shown.replace("#", "*********(redacted)"), redaction.of(text));
  }
}
