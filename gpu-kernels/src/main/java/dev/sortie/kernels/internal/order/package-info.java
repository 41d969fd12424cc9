/**
 * An order of rows: the one description of a key, which the plugin makes and the back ends read
 * ({@code KeyColumn}), the comparison that every back end must agree with ({@code RowOrder}), and
 * which rows of each group a sort keeps ({@code GroupCut}).
 *
 * <p>It uses only the shared types.
 */
package dev.sortie.kernels.internal.order;
