# SPDX-License-Identifier: GPL-2.0
# Judge the output of run_kselftest.sh. It counts the results nested in each
# test, and one more failure for a test that crashed, timed out or fell short of
# its plan. Shows each failure with its diagnostics, and each skip. A test that is
# not applicable to the machine is named, and counts as neither passed nor skipped.
# The variable "status", if set, is the exit status of whatever ran the tests.

function fail(why)
{
	failed++
	print notes "FAIL " test ": " why
	notes = ""
}

function skip(why)
{
	skipped++
	print "SKIP " test ": " why
}

function end_test(result)
{
	if (result ~ /^not ok/) {
		if (!test_failed || result !~ /# exit=1$/)
			fail(substr(result, index(result, "# ") + 2))
	} else if (result ~ /# SKIP/) {
		if (!results && sub(/.*# SKIP not applicable: /, "", plan_line))
			print "NOT APPLICABLE " test ": " plan_line
		else if (!results)
			skip(plan_line)
	} else if (!results || planned != results) {
		fail(results " results, but " (planned < 0 ? "no plan" : planned " planned"))
	}
	test = ""
	ended++
}

/^1\.\.[0-9]+$/ { expected += substr($0, 4); next }

/^# selftests: / {
	test = $3 " " $4
	notes = plan_line = ""
	results = test_failed = 0
	planned = -1
	next
}

/^# 1\.\.[0-9]+/ { planned = substr($2, 4) + 0; plan_line = $0; next }
/^# not ok [0-9]/ { results++; test_failed = 1; fail(substr($0, 10)); next }
/^# ok [0-9].*# SKIP/ { results++; skip(substr($0, 6)); next }
/^# ok [0-9]/ { results++; passed++; notes = ""; next }
/^(not )?ok [0-9]/ { end_test($0); next }
/^# / { notes = notes $0 "\n" }

END {
	if (!ended || ended != expected)
		fail("the run ended after " ended + 0 " of " expected + 0 " tests")
	if (status)
		fail("the run ended with status " status)
	print passed + 0 " passed, " failed + 0 " failed, " skipped + 0 " skipped"
	exit failed || !passed
}
