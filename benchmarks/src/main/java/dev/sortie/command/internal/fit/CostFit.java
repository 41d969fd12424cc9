package dev.sortie.command.internal.fit;

import dev.sortie.assess.internal.cost.Costs;
import dev.sortie.assess.internal.cost.Costs.UnitCost;
import dev.sortie.assess.internal.cost.Forecast;
import dev.sortie.assess.internal.cost.StageCost;
import dev.sortie.assess.internal.cost.StageWork;
import dev.sortie.command.internal.fit.MeasuredJob.SortieTime;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.commons.math3.fitting.leastsquares.LeastSquaresBuilder;
import org.apache.commons.math3.fitting.leastsquares.LevenbergMarquardtOptimizer;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.stat.StatUtils;

/**
 * Fits the costs by least squares on logarithms. There are more of them than jobs, so each is also
 * drawn to a first guess, at which it stays if no job has such work.
 */
final class CostFit {
  static final Costs GUESSES = Costs.read(CostFit.class.getResource("guesses.properties"));

  // The standard deviations of the logarithms: of the guesses' errors, and then of the times'.
  private static final double NANOS_ERROR = 0.5;
  private static final double SHARE_ERROR = 0.4;
  private static final double GPU_ERROR = 0.2;
  private static final double HOST_ERROR = 0.35;
  private static final double STOCK_STAGE_ERROR = 0.15;
  private static final double JOB_ERROR = 0.12;
  private static final double PART_ERROR = 0.15;

  /** A range is to hold this percentage of the jobs that it has not seen. */
  private static final double HELD_PERCENT = 85;

  private static final int FOLDS = 5;
  private static final int PARAMETERS_PER_KIND = 3;
  private static final int PARAMETERS = PARAMETERS_PER_KIND * StageCost.values().length;
  private static final double STEP = 1e-4;
  private static final double TOLERANCE = 1e-4;
  private static final int MOST_ITERATIONS = 1000;

  private final List<MeasuredJob> jobs;

  private CostFit(List<MeasuredJob> jobs) {
    this.jobs = jobs;
  }

  /** Judges each job by a fit to the four fifths of the jobs that it is not among. */
  private static List<Verdict> crossValidate(List<MeasuredJob> jobs) {
    List<Verdict> verdicts = new ArrayList<>();
    for (int fold = 0; fold < FOLDS; fold++) {
      Costs costs = new CostFit(fold(jobs, fold, false)).solve();
      fold(jobs, fold, true).forEach(job -> verdicts.addAll(Verdict.on(job, costs)));
    }
    return verdicts;
  }

  static Costs to(List<MeasuredJob> jobs) {
    List<Verdict> unseen = crossValidate(jobs);
    return new Costs(
        new CostFit(jobs).solve().units(),
        spread(unseen, false, GUESSES.cpuSpread()),
        spread(unseen, true, GUESSES.gpuSpread()));
  }

  private static List<MeasuredJob> fold(List<MeasuredJob> jobs, int fold, boolean isInside) {
    return IntStream.range(0, jobs.size())
        .filter(i -> (i % FOLDS == fold) == isInside)
        .mapToObj(jobs::get)
        .toList();
  }

  /** Widens or narrows the guessed spread, which the verdicts' ranges have. */
  private static double spread(List<Verdict> verdicts, boolean onGpu, double guess) {
    double[] errors =
        verdicts.stream()
            .filter(verdict -> verdict.usedGpu() == onGpu && verdict.hasRange())
            .mapToDouble(Verdict::errorInHalfRanges)
            .toArray();
    return errors.length == 0 ? guess : Math.pow(guess, StatUtils.percentile(errors, HELD_PERCENT));
  }

  private Costs solve() {
    double[] start = new double[PARAMETERS];
    return costsAt(
        new LevenbergMarquardtOptimizer()
            .withCostRelativeTolerance(TOLERANCE)
            .optimize(
                new LeastSquaresBuilder()
                    .start(start)
                    .model(this::residuals, this::jacobian)
                    .target(new double[residuals(start).length])
                    .lazyEvaluation(true)
                    .maxIterations(MOST_ITERATIONS)
                    .maxEvaluations(MOST_ITERATIONS)
                    .build())
            .getPoint()
            .toArray());
  }

  /** A parameter is a cost's distance from its guess, in standard deviations. */
  private static Costs costsAt(double[] point) {
    Map<StageCost, UnitCost> units = new EnumMap<>(StageCost.class);
    for (StageCost kind : StageCost.values()) {
      UnitCost guess = GUESSES.of(kind);
      int first = PARAMETERS_PER_KIND * units.size();
      double share = Math.exp(SHARE_ERROR * point[first + 1]);
      units.put(
          kind,
          new UnitCost(
              guess.nanos() * (kind.isTimed ? 1 : Math.exp(NANOS_ERROR * point[first])),
              guess.cpuShare() * share,
              guess.gpuShare() * share * Math.exp(GPU_ERROR * point[first + 2])));
    }
    return new Costs(units, GUESSES.cpuSpread(), GUESSES.gpuSpread());
  }

  private double[][] jacobian(double[] point) {
    double[] here = residuals(point);
    double[][] slopes = new double[PARAMETERS][];
    for (int parameter = 0; parameter < PARAMETERS; parameter++) {
      double[] moved = point.clone();
      moved[parameter] += STEP;
      double[] there = residuals(moved);
      slopes[parameter] =
          IntStream.range(0, here.length).mapToDouble(i -> (there[i] - here[i]) / STEP).toArray();
    }
    return MatrixUtils.createRealMatrix(slopes).transpose().getData();
  }

  private double[] residuals(double[] point) {
    Costs costs = costsAt(point);
    DoubleStream.Builder residuals = DoubleStream.builder();
    DoubleStream.of(point).forEach(residuals);
    for (MeasuredJob job : jobs) {
      List<Forecast> forecasts =
          job.queries().stream().map(stages -> new Forecast(stages, costs)).toList();
      addStockStages(job, forecasts, residuals);
      job.sides().forEach(side -> addSide(job, forecasts, side, residuals));
    }
    return residuals.build().toArray();
  }

  private static void addStockStages(
      MeasuredJob job, List<Forecast> forecasts, DoubleStream.Builder residuals) {
    double all = job.stockSeconds();
    for (int i = 0; i < forecasts.size(); i++) {
      Forecast forecast = forecasts.get(i);
      // Hosts differ far more than the stages of one job do.
      residuals.add(Math.log(forecast.hostSlowness()) / HOST_ERROR);
      for (StageWork stage : job.queries().get(i)) {
        double modelled = forecast.modelledSeconds(stage);
        // Work that no metric shows can only add time.
        double expected =
            stage.unmetered() == null ? modelled : Math.max(modelled, stage.taskSeconds());
        residuals.add(residual(expected, stage.taskSeconds(), all, STOCK_STAGE_ERROR));
      }
    }
  }

  /** The last stage and the others tell apart what the whole job's time does not. */
  private static void addSide(
      MeasuredJob job, List<Forecast> forecasts, SortieTime side, DoubleStream.Builder residuals) {
    double left = 0;
    double last = 0;
    for (int i = 0; i < forecasts.size(); i++) {
      for (StageWork stage : job.queries().get(i)) {
        last = forecasts.get(i).leftSeconds(stage, side.usedGpu());
        left += last;
      }
    }
    double all = side.seconds();
    residuals.add(residual(left, all, all, JOB_ERROR));
    residuals.add(residual(last, side.lastStageSeconds(), all, PART_ERROR));
    residuals.add(residual(left - last, all - side.lastStageSeconds(), all, PART_ERROR));
  }

  /** A part counts by its share of the whole, and an outlier by less than its square. */
  private static double residual(double expected, double measured, double whole, double error) {
    if (expected <= 0 || measured <= 0) {
      return 0;
    }
    double deviations = Math.log(expected / measured) * Math.sqrt(measured / whole) / error;
    return Math.copySign(Math.sqrt(2 * (Math.hypot(1, deviations) - 1)), deviations);
  }
}
