package io.quorate.tuples;

import io.quorate.DeniedException;
import io.quorate.ServiceException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** The tuple space as two plain lists, with no index, timer or undo log. It shares no code with the service. */
final class TupleReferenceModel {
    /** Null lists of names stand for everyone, and a time or session of 0 for none. */
    record Item(
            long number,
            List<Object> fields,
            List<String> readers,
            List<String> takers,
            long session,
            long due,
            Lent lent) {
        Item with(long newDue, Lent newLent) {
            return new Item(number, fields, readers, takers, session, newDue, newLent);
        }
    }

    record Lent(long number, String borrower, long session, long due) {}

    record User(String name, long session) {}

    record Result(boolean succeeded, long number, List<List<Object>> tuples) {
        static final Result NOTHING = new Result(false, 0, List.of());
    }

    /** One operation, which may throw. */
    interface Act {
        Result on(TupleReferenceModel model);
    }

    static final class Waiter {
        final User user;
        final long due;
        final Act act;
        Result result;

        Waiter(User user, long due, Act act) {
            this.user = user;
            this.due = due;
            this.act = act;
        }
    }

    List<Item> items = new ArrayList<>();
    final List<Waiter> waiters = new ArrayList<>();
    long now;
    private long lastNumber;

    Result out(List<Object> fields, List<String> readers, List<String> takers, long session, long ttl) {
        items.add(new Item(++lastNumber, fields, readers, takers, session, ttl == 0 ? 0 : now + ttl, null));
        return new Result(true, lastNumber, List.of());
    }

    List<Item> matching(List<Object> pattern) {
        return items.stream()
                .filter(item -> item.fields.size() == pattern.size()
                        && IntStream.range(0, pattern.size())
                                .allMatch(i -> pattern.get(i).equals(Pattern.ANY)
                                        || Objects.deepEquals(pattern.get(i), item.fields.get(i))))
                .toList();
    }

    List<Item> visible(User user, List<Object> pattern, boolean taking, int limit) {
        return matching(pattern).stream()
                .filter(item -> item.lent == null && may(user, taking ? item.takers : item.readers))
                .limit(limit)
                .toList();
    }

    private static boolean may(User user, List<String> names) {
        return names == null || names.contains(user.name);
    }

    static Result showing(List<Item> found, long number) {
        return new Result(
                !found.isEmpty(), number, found.stream().map(Item::fields).toList());
    }

    Result take(User user, List<Object> pattern, int limit) {
        List<Item> found = visible(user, pattern, true, limit);
        items.removeAll(found);
        return showing(found, 0);
    }

    Result replace(User user, List<Object> pattern, Act out) {
        Result taken = take(user, pattern, 1);
        if (!taken.succeeded) {
            return taken;
        }
        long number = out.on(this).number;
        if (taken.tuples.get(0).get(0) instanceof String from
                && items.get(items.size() - 1).fields.get(0) instanceof String to
                && !from.equals(to)) {
            rename(user, from, to);
        }
        return new Result(true, number, taken.tuples);
    }

    private void rename(User user, String from, String to) {
        if (to.startsWith(from + "/")) {
            throw new ServiceException("inside itself");
        }
        for (Item item : List.copyOf(items)) {
            if (item.fields.get(0) instanceof String path && path.startsWith(from + "/")) {
                if (!may(user, item.takers)) {
                    throw new DeniedException("not the caller's");
                }
                if (item.lent != null) {
                    throw new ServiceException("on loan");
                }
                List<Object> fields = new ArrayList<>(item.fields);
                fields.set(0, to + path.substring(from.length()));
                items.remove(item);
                items.add(new Item(++lastNumber, fields, item.readers, item.takers, item.session, item.due, null));
            }
        }
    }

    Result renew(User user, List<Object> pattern, long ttl) {
        List<Item> found = visible(user, pattern, true, 1);
        found.forEach(item -> swap(item, item.with(now + ttl, null)));
        return new Result(!found.isEmpty(), 0, List.of());
    }

    Result borrow(User user, List<Object> pattern, long lease) {
        List<Item> found = visible(user, pattern, true, 1);
        found.forEach(item ->
                swap(item, item.with(item.due, new Lent(++lastNumber, user.name, user.session, now + lease))));
        return showing(found, found.isEmpty() ? 0 : lastNumber);
    }

    /** The change gives what takes the lent item's place, or null. */
    Result onLoan(User user, long loan, UnaryOperator<Item> change) {
        for (Item item : items) {
            if (item.lent != null && item.lent.number == loan && item.lent.borrower.equals(user.name)) {
                swap(item, change.apply(item));
                items.removeIf(Objects::isNull);
                return new Result(true, 0, List.of());
            }
        }
        return Result.NOTHING;
    }

    private void swap(Item item, Item changed) {
        items.set(items.indexOf(item), changed);
    }

    /** Gives the results up to the first required one that fails. */
    List<Result> atomically(List<Act> acts, List<Boolean> required) {
        List<Item> before = new ArrayList<>(items);
        long numberBefore = lastNumber;
        List<Result> results = new ArrayList<>();
        boolean applied = false;
        try {
            for (int i = 0; i < acts.size(); i++) {
                results.add(acts.get(i).on(this));
                if (required.get(i) && !results.get(i).succeeded) {
                    return results;
                }
            }
            applied = true;
            serve();
            return results;
        } finally {
            if (!applied) {
                items = before;
                lastNumber = numberBefore;
            }
        }
    }

    Waiter await(User user, long timeout, Act act) {
        Waiter waiter = new Waiter(user, now + timeout, act);
        waiters.add(waiter);
        serve();
        dismiss(other -> other.due <= now);
        return waiter;
    }

    void dismiss(Predicate<Waiter> over) {
        waiters.stream().filter(over).forEach(waiter -> waiter.result = Result.NOTHING);
        waiters.removeIf(over);
    }

    private void serve() {
        for (Waiter waiter : List.copyOf(waiters)) {
            Result result = waiter.act.on(this);
            if (result.succeeded) {
                waiter.result = result;
                waiters.remove(waiter);
            }
        }
    }

    void tick() {
        now++;
        end(item -> item.due == now, lent -> lent.due == now);
        dismiss(waiter -> waiter.due <= now);
    }

    void endSession(long session) {
        waiters.removeIf(waiter -> waiter.user.session == session);
        end(item -> item.session == session, lent -> lent.session == session);
    }

    private void end(Predicate<Item> itemEnds, Predicate<Lent> loanEnds) {
        items.removeIf(itemEnds);
        items.replaceAll(item -> item.lent != null && loanEnds.test(item.lent) ? item.with(item.due, null) : item);
        serve();
    }
}
