//go:build citus

package tests

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/justpg/justpg/internal/testdb"
)

var (
	// Citus cannot plan a SQL function that has parameters, so this helper of a script becomes PL/pgSQL.
	sqlHelper = regexp.MustCompile(`language sql as \$\$\s*(select expires_at from justpg\._sessions[^$]*)\$\$`)
	// Pages read on the coordinator say nothing of the workers', and include the catalogs that Citus plans from.
	// So the statements run, for their effects, and are not judged.
	pageBudget = regexp.MustCompile(`(?m)^select cmp_ok\(pages\(`)
)

func TestCitusPgTAP(t *testing.T) {
	t.Parallel()
	for _, file := range testdb.Must(filepath.Glob("../pgtap/*.sql"))(t) {
		if strings.HasSuffix(file, "triggers_rights.sql") {
			continue // It acts as a role that it has not committed, and Citus cannot log in to workers as that.
		}
		t.Run(strings.TrimSuffix(filepath.Base(file), ".sql"), func(t *testing.T) {
			t.Parallel()
			script := sqlHelper.ReplaceAllString(string(testdb.Must(os.ReadFile(file))(t)), "language plpgsql as $$$$ begin return ($1); end $$$$")
			script = pageBudget.ReplaceAllString(script, "select num_nulls(pages(")
			output := psql(t, testdb.URL(t), script, "--command", `\cd ../pgtap`, "--command", "create extension pgtap", "--file", "-")
			plan, passed := tapPlan.FindStringSubmatch(output), len(tapPassed.FindAllString(output, -1))
			if plan == nil || plan[1] != strconv.Itoa(passed) || passed == 0 || tapProblem.MatchString(output) {
				t.Fatalf("%d passed, and:\n%s", passed, tapPassed.ReplaceAllString(output, ""))
			}
			t.Logf("%d assertions", passed)
		})
	}
}

// The single server's tests, less those that need a server of their own or read its counters, locks or roles.
func TestCitusSuite(t *testing.T) {
	t.Parallel()
	for _, test := range []func(*testing.T){
		TestCacheMatchesAModel,
		TestOpposedBatchesBesideSweepers,
		TestFillAfterInvalidationIsNeverSeen,
		TestInvalidatingWritersDoNotWait,
		TestSerializableInvalidatorsBothCommit,
		TestOneCallerTakesAValue,
		TestUpkeepPassesMarkersOfALockedKey,
		TestFetchRunsOneLoaderAcrossPrograms,
		TestFetchTakesOverFromALostLoader,
		TestFetchIsNeverStale,
		TestFetchInATransactionStoresNothing,
		TestBatcherMergesCallsAndAnswersEach,
		TestBatcherFailsOnlyTheBadCall,
		TestLockedKeysDelayNobodyElse,
		TestBatchNeverDeadlocksAnApplicationsTransaction,
		TestHungStatementHoldsUpOnlyItsCallers,
		TestCloseEndsWaitingCalls,
		TestCallsOfAnyShapeOnALockedKeyLeaveThePoolFree,
		TestRateLimitRaceAllowsExactlyMax,
		TestRateLimitAllOrNothingUnderRace,
		TestRateLimitRollbackRefundsOnlyInTxHits,
		TestRateLimitHeldKeyAndBadCallsSpareOthers,
		TestRateLimitBatchesDoNotDeadlock,
		TestRateLimitMergedEqualsOneByOne,
		TestSessionCallsWorkEverywhere,
		TestMergedCallsGetTheirOwnAnswersInEveryQueryMode,
		TestSessionUpdatesOfDifferentFieldsBothStay,
		TestSessionValidation,
		TestMergedWritesAnswerAsOneByOneAndFailAlone,
		TestMergedWritesPassARowThatIsLocked,
		TestRateLimitMiddlewareHeaders,
		TestRateLimitMiddlewareTellsClientsApart,
		TestRateLimitMiddlewareCountsARequestThatRollsBack,
		TestSessionMiddlewareCreatesNothingForStrangers,
		TestSessionMiddlewareFromCartToLogout,
		TestSessionMiddlewareTakesInvalidDataForNoSession,
		TestSCSStoreNeverRevivesASession,
		TestSCSStoreKeepsSessionsThatNobodyEnded,
		TestSessionMergedTouchesSlideThoseThatAreDue,
		TestSessionChangeMayReadTheSessionAndWriteToAMap,
		TestSessionLoginShowsChangeNoOtherUsersData,
		TestSessionLogoutOutlivesItsClient,
	} {
		name := runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name()
		t.Run(name[strings.LastIndex(name, ".Test")+len(".Test"):], test)
	}
}
