package dev.sortie.command.internal.cli;

import dev.sortie.command.internal.Failure;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The root of the command line: its subcommands, and how their errors reach the user. */
@Command(
    name = "sortie",
    description = "Tries and measures Sortie, the GPU sort plugin for Apache Spark.",
    footer = "  assess    Reads Spark's event logs, and says what Sortie would save.",
    subcommands = {
      DemoCommand.class,
      BenchCommand.class,
      DoctorCommand.class,
      NetworksCommand.class
    })
public final class SortieCommand {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  public static void main(String[] args) {
    int status = execute(args);
    // Cluster managers take any call to System.exit as a failure.
    if (status != 0) {
      System.exit(status);
    }
  }

  /**
   * Returns the exit status: 0, 2 when the arguments cannot be parsed, or 1 for any other error.
   */
  public static int execute(String... args) {
    return new CommandLine(new SortieCommand())
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .setParameterExceptionHandler(SortieCommand::reportUsage)
        .setExecutionExceptionHandler(SortieCommand::reportFailure)
        .execute(args);
  }

  private static int reportUsage(ParameterException error, String[] args) {
    String command = error.getCommandLine().getCommandSpec().qualifiedName();
    System.err.printf("sortie: %s (see '%s --help')%n", error.getMessage(), command);
    return 2;
  }

  private static int reportFailure(Exception error, CommandLine command, ParseResult parsed) {
    if (command.getParseResult().hasMatchedOption("--verbose")) {
      error.printStackTrace(command.getErr());
      command.getErr().flush();
    }
    System.err.println("sortie: " + Failure.describe(error));
    return 1;
  }
}
