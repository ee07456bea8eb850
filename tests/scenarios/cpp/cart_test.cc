#include <gtest/gtest.h>

TEST(Cart, Later) { GTEST_SKIP(); }

TEST(Cart, Totals) {
  int doubled = 42;
  for (int round = 0; round < 3; round++) EXPECT_EQ(doubled, 43);
}
