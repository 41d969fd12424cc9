package dev.sortie.command.internal.userfile;

import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import dev.sortie.command.internal.Failure;
import dev.sortie.command.internal.spark.Datasets;
import dev.sortie.command.internal.spark.OrderKey;
import java.io.StringReader;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Sets up Spark's CSV reader for a file as a spreadsheet or a person saved it. */
public final class Csv {
  private static final String EMPTY_ROW = "^[\\s,;|\"]*$";

  /**
   * Digits with the signs, currencies, grouping and units of amounts, or dates with month names
   * too.
   */
  private static final String NUMBER_LIKE =
      "^[-+(\\u2212\\p{Sc}\\h]*\\p{Nd}[\\p{Nd}.,'/:\\h-]*[)%\\p{Sc}]?$"
          + "|(?i)^(\\d\\d?[ -])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z.]*[ -][\\d, ]+$";

  private Csv() {}

  /** The user's options override those that the file's own lines suggest. */
  public static Dataset<Row> read(
      SparkSession spark, String location, Map<String, String> userOptions) {
    CaseInsensitiveStringMap given = new CaseInsensitiveStringMap(userOptions);
    Dataset<Row> lines = Datasets.reader(spark).text(location);
    Column line = functions.col("value");
    Column quotes = functions.regexp_count(line, functions.lit("\""));
    Row survey =
        lines
            .select(
                functions.count_if(
                    functions.not(functions.is_valid_utf8(line)).or(line.contains("\0"))),
                functions.count_if(quotes.mod(2).equalTo(1)),
                functions.count_if(line.rlike(EMPTY_ROW)))
            .first();
    boolean encodingGiven = given.containsKey("encoding") || given.containsKey("charset");
    if (survey.getLong(0) > 0 && !encodingGiven) {
      throw new Failure(
          "the file is neither Parquet nor UTF-8 text; name a CSV file's encoding, as in --option encoding=iso-8859-1 or utf-16");
    }

    DataFrameReader reader =
        Datasets.reader(spark)
            .option("header", true)
            .option("inferSchema", true)
            .option("mode", "FAILFAST")
            .option("escape", "\"")
            .option("ignoreLeadingWhiteSpace", true)
            .option("ignoreTrailingWhiteSpace", true)
            // Only when needed, since it keeps Spark from reading a file in parallel.
            .option("multiLine", survey.getLong(1) > 0 || encodingGiven);
    if (!given.containsKey("sep") && !given.containsKey("delimiter")) {
      List<Row> header = lines.where(functions.not(line.rlike(EMPTY_ROW))).takeAsList(1);
      if (header.isEmpty()) {
        throw new Failure("the file has only empty lines");
      }
      reader.option("sep", separator(header.get(0).getString(0)));
    }
    Dataset<Row> rows = reader.options(userOptions).csv(location);
    checkRowWidths(rows);
    return survey.getLong(2) > 0 ? rows.na().drop("all") : rows;
  }

  /** The separator that the header shows, or a comma if it has one column. */
  private static String separator(String header) {
    if (header.matches("(?i)\"?sep=.\"?")) {
      throw new Failure("the first line must name the columns; remove the line '" + header + "'");
    }
    CsvParserSettings settings = new CsvParserSettings();
    // A first column is often named '#', which would make the line a comment.
    settings.getFormat().setComment('\0');
    settings.setDelimiterDetectionEnabled(true, ',', ';', '\t', '|');
    CsvParser parser = new CsvParser(settings);
    parser.beginParsing(new StringReader(header + "\n"));
    String separator = parser.getDetectedFormat().getDelimiterString();
    parser.stopParsing();
    return separator;
  }

  private static void checkRowWidths(Dataset<Row> rows) {
    try {
      Datasets.discard(rows);
    } catch (Exception e) {
      for (Throwable cause : ExceptionUtils.getThrowableList(e)) {
        if (cause instanceof SparkThrowable error
            && "MALFORMED_CSV_RECORD".equals(error.getCondition())) {
          throw new Failure(
              "the first line must name the columns, and it has "
                  + rows.columns().length
                  + ", but this row has another number of fields: "
                  + error.getMessageParameters().get("badRecord"));
        }
      }
      throw e;
    }
  }

  /** One "n/a" or "1,5" makes Spark read a column as text, which puts 10 before 9. */
  public static void refuseNumbersAsText(Dataset<Row> rows, String name) {
    if (!(rows.schema().apply(name).dataType() instanceof StringType)) {
      return;
    }
    Column value = OrderKey.column(name);
    Column unreadable =
        functions
            .coalesce(
                value.try_cast("double").cast("string"), value.try_cast("date").cast("string"))
            .isNull();
    Row survey =
        rows.select(
                functions.count(value),
                functions.count_if(value.rlike(NUMBER_LIKE)),
                functions.min(functions.when(unreadable, value)))
            .first();
    if (2 * survey.getLong(1) > survey.getLong(0) && !survey.isNullAt(2)) {
      throw new Failure(
          "column '"
              + name
              + "' looks like numbers or dates, but Spark cannot read '"
              + survey.getString(2)
              + "' as one; correct it, describe it (--option nullValue=n/a, --option dateFormat=dd/MM/yyyy), or pass --as-text");
    }
  }
}
