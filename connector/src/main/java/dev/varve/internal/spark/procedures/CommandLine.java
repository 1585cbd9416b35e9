package dev.varve.internal.spark.procedures;

import dev.varve.VarveException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** A procedure call from the command line: {@code PROCEDURE --name value ...}. A flag needs no value. */
public record CommandLine(Routine routine, Map<String, Object> arguments) {
    private static final String START = "spark-submit --class dev.varve.spark.Procedures VARVE_JAR ";

    public static CommandLine parse(List<String> words) {
        Routine routine = Routine.named(words.get(0).replace('-', '_'));
        Map<String, Object> arguments = new LinkedHashMap<>();
        for (int i = 1; i < words.size(); i++) {
            String[] option = words.get(i).split("=", 2);
            if (!option[0].startsWith("--")) {
                throw refusal(routine, "'" + words.get(i) + "' is not an option");
            }
            Parameter parameter = routine.parameter(option[0].substring(2).replace('-', '_'));
            boolean bare = option.length == 1
                    && (i + 1 == words.size() || words.get(i + 1).matches("--[\\w-]+(=(?s).*)?"));
            if (bare && !parameter.isFlag()) {
                throw refusal(routine, option[0] + " has no value");
            } else if (arguments.put(parameter.name(), bare ? "true" : option.length == 2 ? option[1] : words.get(++i))
                    != null) {
                throw refusal(routine, option[0] + " is given twice");
            }
        }
        return new CommandLine(routine, arguments);
    }

    /** The help text for the procedure that the first word names. If it names none, the text lists all procedures. */
    public static String help(List<String> words) {
        if (!words.isEmpty() && !words.get(0).startsWith("-")) {
            Routine routine = Routine.named(words.get(0).replace('-', '_'));
            return routine.description() + ".\n\nUsage: " + START + usage(routine) + "\nReturns: " + routine.result();
        }
        return "Usage: " + START + "PROCEDURE --table CATALOG.NAMESPACE.TABLE [--NAME VALUE]...\n"
                + "Define the catalog with --conf spark.sql.catalog.CATALOG=dev.varve.spark.VarveCatalog\n"
                + "and --conf spark.sql.catalog.CATALOG.warehouse=FOLDER. PROCEDURE --help lists its arguments.\n"
                + Routine.all().stream()
                        .map(routine ->
                                String.format(Locale.ROOT, "%n  %-23s%s", routine.name(), routine.description()))
                        .sorted()
                        .collect(Collectors.joining());
    }

    private static String usage(Routine routine) {
        return routine.name()
                + routine.parameters().stream()
                        .map(parameter -> {
                            String option = "--" + parameter.name()
                                    + (parameter.isFlag()
                                            ? ""
                                            : " " + parameter.type().sql());
                            return parameter.required() ? " " + option : " [" + option + "]";
                        })
                        .collect(Collectors.joining());
    }

    private static VarveException refusal(Routine routine, String cause) {
        return VarveException.of(
                "VARVE_INVALID_ARGUMENT",
                "Cannot run " + routine.name() + ": " + cause + ".",
                "Write: " + usage(routine));
    }
}
