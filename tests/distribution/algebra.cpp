// Checks Eigen's products and decompositions against plain loops and against their own definitions.
#include <Eigen/Dense>
#include <Eigen/Geometry>

#include <cstdio>

static int failures;

static void check(const char *what, double error, double bound) {
    if (error <= bound) return;
    std::printf("%s is off by %g\n", what, error);
    failures++;
}

template <typename Number> static void check_product(double bound) {
    using Matrix = Eigen::Matrix<Number, Eigen::Dynamic, Eigen::Dynamic>;
    const Matrix x = Matrix::Random(67, 45), y = Matrix::Random(45, 53);
    Matrix plain = Matrix::Zero(67, 53);
    for (int i = 0; i < 67; i++)
        for (int j = 0; j < 53; j++)
            for (int k = 0; k < 45; k++) plain(i, j) += x(i, k) * y(k, j);
    check("a product", (x * y - plain).norm(), bound);
}

int main() {
    check_product<float>(1e-3);
    check_product<std::complex<double>>(1e-11);

    const Eigen::MatrixXd square = Eigen::MatrixXd::Random(40, 40), positive = square * square.transpose();
    const Eigen::VectorXd wanted = Eigen::VectorXd::Random(40);
    check("LU", (square.partialPivLu().solve(square * wanted) - wanted).norm(), 1e-9);
    check("Cholesky", (positive.llt().solve(positive * wanted) - wanted).norm(), 1e-6);

    const Eigen::ArrayXf angles = Eigen::ArrayXf::LinSpaced(101, 0.1F, 9.0F);
    check("sin and cos", (angles.sin().square() + angles.cos().square() - 1).abs().maxCoeff(), 1e-5);
    check("exp and log", (angles.log().exp() - angles).abs().maxCoeff(), 1e-4);

    const Eigen::Quaternionf turn(Eigen::AngleAxisf(0.7F, Eigen::Vector3f(1, 2, 3).normalized()));
    const Eigen::Matrix4f moved = (Eigen::Translation3f(1, 2, 3) * (turn * turn)).matrix();
    check("an inverse", (moved * moved.inverse() - Eigen::Matrix4f::Identity()).norm(), 1e-5);
    return failures;
}
